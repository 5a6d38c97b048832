"""The exceptions that stand for bad input. Callers see only PolyfitError."""

from collections.abc import Iterable
lazy import difflib


class PolyfitError(ValueError):
    """Input that polyfit cannot use. The message names the key or line, and what to do.

    >>> try:
    ...     pf.fit([0, 1], [2, 5], order=-1)
    ... except pf.PolyfitError as error:
    ...     print(error)
    `order`: `-1` must be at least 0.
    """


class KeyFault(PolyfitError):
    """A fault in one key. A spec catches this to add the file and line that gave the key."""

    def __init__(self, key: str, problem: str, origin: str = "") -> None:
        super().__init__(key, problem, origin)
        self.key, self.problem, self.origin = key, problem, origin

    def __str__(self) -> str:
        text = f"`{self.key}`: {self.problem}"
        return f"{self.origin}: {text}" if self.origin else text


class Invalid(Exception):
    """A bad value. Whoever catches this knows the key and the file."""

    def __init__(self, problem: str, value: object = None) -> None:
        super().__init__(problem)
        self.line: int = getattr(value, "line", 0)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else all of them."""
    names = list(choices)
    near = difflib.get_close_matches(word[:100].lower(), names, n=1)
    return f"Did you mean `{near[0]}`?" if near else f"Choose from: {', '.join(names)}."


def quoted(value: object) -> str:
    """A user's value for a message, cut short so that a huge one cannot bury the advice."""
    text = str(value)
    return f"`{text[:57]}...`" if len(text) > 60 else f"`{text}`"
