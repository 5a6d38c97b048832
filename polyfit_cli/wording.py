"""Small pieces of English that messages and summaries share."""

import unicodedata
from collections.abc import Sequence
from typing import Any


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def first_few(items: Sequence[Any], most: int = 8) -> str:
    shown = ", ".join(map(str, items[:most]))
    return f"{shown}, ..." if len(items) > most else shown


def listed(noun: str, items: Sequence[Any]) -> str:
    """Such as `lines 3, 7`."""
    return f"{noun} {items[0]}" if len(items) == 1 else f"{noun}s {first_few(items)}"


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Cf") else char
        for char in text
    )
