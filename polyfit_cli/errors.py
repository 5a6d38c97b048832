"""The one exception that stands for bad input."""

import difflib
from collections.abc import Iterable


class PolyfitError(ValueError):
    """Input that polyfit cannot use. The message names the key or line, and what to do."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else all of them."""
    names = list(choices)
    near = difflib.get_close_matches(word[:100].lower(), names, n=1)
    return f"Did you mean `{near[0]}`?" if near else f"Choose from: {', '.join(names)}."


def quoted(value: object) -> str:
    """A user's value for a message, cut short so that a huge one cannot bury the advice."""
    text = str(value)
    return f"`{text[:57]}...`" if len(text) > 60 else f"`{text}`"
