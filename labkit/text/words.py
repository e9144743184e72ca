"""Find the words in Python code, so that they can be translated and the code left alone."""

import inspect
import re
import textwrap
from collections.abc import Callable

# A comment, or a string as ruff writes it. The leftmost wins, so neither is found in the other.
WORDS = re.compile(r'''(?P<comment>#.*)|(?P<quote>"""|")(?P<string>(?s:.*?))(?P=quote)''')
DOCSTRING_QUOTE = '"""'
INDENT = "    "


def swap_in_definition(source: str, translate: Callable[[str], str]) -> str:
    """Offer a function's comments and its docstring. Its other strings are for the program."""

    def swap(match: re.Match[str]) -> str:
        if match["comment"]:
            return translate(match["comment"])
        if match["quote"] != DOCSTRING_QUOTE:
            return match[0]
        english = inspect.cleandoc(match["string"])
        translated = translate(english)
        if translated == english:
            return match[0]
        if "\n" in translated:  # the closing quotes then have a line of their own
            translated += "\n"
        return textwrap.indent(DOCSTRING_QUOTE + translated + DOCSTRING_QUOTE, INDENT).lstrip()

    return WORDS.sub(swap, source)
