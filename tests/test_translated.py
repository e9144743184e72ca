"""The code that is printed, and what a Fit says, are in the lab's language."""

import ast
import inspect
import re

import pytest

import labkit as lk
from labkit import language
from labkit.report.assemble import SOURCE
from labkit.text import listing
from scripts.catalogue import english

WORD = re.compile(r"\{[^{}]*\}|(?P<letters>[A-Za-z]+)")


@pytest.fixture(scope="module")
def wordless():
    """A catalogue of the texts that the script collects, with 字 for each English word."""

    def blank(match):
        return "字" if match["letters"] else match[0]

    return {text: WORD.sub(blank, text) for context, text in english() if context is None}


@pytest.fixture
def translated(wordless, monkeypatch):
    monkeypatch.setattr(language, "catalogue", lambda _language: wordless)


@pytest.mark.parametrize("function", SOURCE)
def test_in_english_a_listing_is_the_source(function):
    assert listing(function) == inspect.getsource(function)


@pytest.mark.parametrize("function", SOURCE)
def test_a_listing_has_the_same_code_and_no_english_words(translated, function):
    shown = listing(function)
    [theirs] = ast.parse(shown).body
    [ours] = ast.parse(inspect.getsource(function)).body
    words = [ast.get_docstring(theirs), *re.findall("#.*", shown)]
    assert all("字" in text and not re.search("[A-Za-z]", text) for text in words)
    del theirs.body[0], ours.body[0]
    assert ast.dump(theirs) == ast.dump(ours)


@pytest.mark.parametrize(
    "solver, settings",
    [
        (lk.ols, {"degree": 12}),
        (lk.gradient_descent, {}),
        (lk.gradient_descent, {"steps": 1}),
        (lk.gradient_descent, {"lr": 9, "steps": 99}),
        (lk.gradient_descent, {"lr": lk.max_stable_lr(lk.make_data()[0], 3), "steps": 9}),
        (lk.sgd, {"epochs": 2}),
        (lk.sgd, {"epochs": 2, "lr": 0.1}),
        (lk.conjugate_gradient, {"steps": 2}),
        (lk.conjugate_gradient, {"steps": 2, "precondition": False}),
    ],
)
def test_a_fit_says_nothing_in_english(translated, solver, settings):
    fit = solver(*lk.make_data(), **{"degree": 3} | settings)
    said = repr(fit).partition("): ")[2]
    assert "字" in said and not re.search("[A-Za-z]{2}", said)
