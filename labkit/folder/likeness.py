"""Compare lines of Markdown, whatever their spacing, and tell how much two texts have in common."""

import re

LINE = re.compile(r"(?:\s*\n)?.*\S.*")  # with the blank lines above it
FORMULA = re.compile(r"\$\$.*?\$\$|\$[^$]*\$|\\[A-Za-z]+")
WORD = re.compile(r"[A-Za-z0-9_]+|\w")  # a Chinese character counts as one
# Within a student's text, only prose can be the lab's: an honest derivation has our formulas in it.
PROSE = 30  # letters
PHRASE = 3  # words; two writers on one subject share most words, but few runs of three


def lines(source: str) -> list[str]:
    """The lines that have anything on them. Each of the lab's paragraphs is one line."""
    return LINE.findall(source)


def squeezed(text: str) -> str:
    return "".join(text.split())


def without_formulas(text: str) -> str:
    return FORMULA.sub(" ", text)


def letters(line: str) -> int:
    """How much prose a line has. A Chinese character says about as much as three letters.

    Examples
    --------
    >>> letters("So $w = Ab$."), letters("所以")
    (2, 6)
    """
    return len("".join(filter(str.isalpha, without_formulas(line))).encode())


def question_lines(question: str) -> list[str]:
    """The lines by which a question is known. An answer may well repeat its formulas.

    Examples
    --------
    >>> question_lines("Why?"), question_lines("### A line\\n\\n$$y = ax$$")
    (['Why?'], ['### A line'])
    """
    found = [line.strip() for line in lines(question)]
    if len(found) == 1:
        return found
    return [line for line in found if line.startswith("#") or letters(line) >= PROSE]


def phrases(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text.lower())
    return {tuple(words[at : at + PHRASE]) for at in range(len(words) - PHRASE + 1)}


def overlap(one: set, other: set) -> float:
    """The share of the smaller set that is in the larger."""
    return len(one & other) / min(len(one), len(other)) if one and other else 0
