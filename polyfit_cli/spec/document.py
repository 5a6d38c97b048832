"""Read YAML as text that remembers its line, leaving each key to say what its text means.

YAML's own guesses are wrong for this job: they read 1e-9 as text, 1:9 as 69, 010 as 8 and
`no` as false.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from polyfit_cli import limits
from polyfit_cli.errors import Invalid, PolyfitError, quoted

# Spaces and quotes that were pasted from a web page or typed with a Chinese keyboard count as
# YAML's own around a value. Within a value, such as a file's name, they stay as they are.
_SPACE, _QUOTE, _ENDS_VALUE = r"[ \xa0\u3000]", r"[\u201c\u201d]", r"(?:[#:,\]}\r]|$)"
_WIDE_SPACES = re.compile(
    rf"(?m)(?:^|(?<=[:,\[{{])|(?<=^-)|(?<=\s-)){_SPACE}+|(?<!{_SPACE}){_SPACE}++(?={_ENDS_VALUE})"
)
_CURLY = re.compile(
    rf"(?m)((?:^|[:,\[{{]|- ) *+){_QUOTE}([^\u201c\u201d\n]*+){_QUOTE}(?= *+{_ENDS_VALUE})"
)


class Text(str):
    line: int = 0


def parse(source: str, origin: str) -> Any:
    """Nested dicts and lists of Text, with None for an empty value."""
    source = _CURLY.sub(
        r'\1"\2"', _WIDE_SPACES.sub(lambda run: " " * len(run[0]), source.lstrip("\ufeff"))
    )
    try:
        events = yaml.parse(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return _Builder(events).document()
    except Invalid as error:
        line, problem = error.line, str(error)
    except yaml.MarkedYAMLError as error:
        # An unclosed bracket or quote is noticed only later, so name the line that opened it.
        opened = re.search("flow|quoted|simple key", error.context or "")
        mark = error.context_mark if opened else error.problem_mark
        line = mark.line + 1 if mark else 1
        shown = "".join(source.splitlines()[line - 1 : line]).strip()
        problem = f"{quoted(shown)} is not valid YAML ({error.problem}). "
        problem += (
            "Put a space after each colon, indent with spaces, and close brackets and quotes."
        )
    except yaml.YAMLError, UnicodeError:
        line, problem = 0, "it holds characters that are not text. Save it as plain UTF-8."
    raise PolyfitError(f"{origin}, line {line}: {problem}" if line else f"{origin}: {problem}")


class _Builder:
    """Builds from the parser's events, so that a limit stops it before any more is read."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = self.aliases = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self.node(next(self.events), depth=0)
                if found is not None and value is not None:
                    raise Invalid("a spec is one document. Remove the `---`.", _text("", event))
                found = found if value is None else value
        return found

    def node(self, event: Any, depth: int) -> Any:
        here, before = _text("", event), self.values
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        self.count(1, here)
        if event.tag:
            raise Invalid(
                f"the tag {quoted(event.tag)} is not allowed: a spec is plain data.", here
            )
        if depth > limits.SPEC_NESTING:
            raise Invalid(f"nesting is limited to {limits.SPEC_NESTING} levels.", here)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null")
            value = None if empty else _text(event.value, event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = list(self.children(depth))
        else:
            value = self.mapping(self.children(depth), here)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def children(self, depth: int) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def mapping(self, items: Iterator[Any], here: Text) -> dict[Text, Any]:
        result: dict[Text, Any] = {}
        lines: dict[str, int] = {}
        for key in items:
            if not isinstance(key, Text):
                raise Invalid("a key must be a word.", here)
            if (name := normal_key(key)) in lines:
                raise Invalid(f"{quoted(key)} is given twice, first on line {lines[name]}.", key)
            lines[name], result[key] = key.line, next(items)
        return result

    def alias(self, event: Any) -> Any:
        here = _text("", event)
        self.aliases += 1
        if self.aliases > limits.SPEC_ALIASES:
            raise Invalid(f"a spec is limited to {limits.SPEC_ALIASES} aliases.", here)
        if event.anchor not in self.anchors:
            raise Invalid(f"the alias {quoted(event.anchor)} has no anchor before it.", here)
        value, size = self.anchors[event.anchor]
        self.count(size, here)
        return value

    def count(self, size: int, here: Text) -> None:
        self.values += size
        if self.values > limits.SPEC_VALUES:
            limit = f"{limits.SPEC_VALUES:,} values, counting what its aliases repeat"
            raise Invalid(f"a spec is limited to {limit}.", here)


def normal_key(key: object) -> str:
    """`Sample-Size`, `sample size` and `sample_size` are one key; so are `lambda_` and `lambda`."""
    return re.sub(r"[- ]", "_", str(key).strip().lower()).rstrip("_")


def _text(value: str, event: Any) -> Text:
    text = Text(value)
    text.line = event.start_mark.line + 1
    return text
