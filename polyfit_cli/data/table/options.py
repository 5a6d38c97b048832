"""What a user can say about how to read a file."""

from dataclasses import dataclass

from polyfit_cli.errors import PolyfitError


@dataclass(frozen=True)
class ReadOptions:
    path: str
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    table: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None

    @property
    def marks(self) -> frozenset[str]:
        return frozenset(mark.strip().lower() for mark in self.missing)

    def fault(self, problem: object, line: int = 0) -> PolyfitError:
        name = "stdin" if self.path == "-" else self.path
        return PolyfitError(f"{name}, line {line}: {problem}" if line else f"{name}: {problem}")
