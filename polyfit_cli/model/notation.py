"""A transform's steps, written in a language. No text of the user's passes through."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from polyfit_cli.data.steps import Steps

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a piece of text binds


class Form(NamedTuple):
    template: str
    binds: int = ATOM
    needs: int = SUM  # a v that binds less tightly is put in brackets


FORMS = {
    "v+c": Form("{v} + {c}", SUM),
    "v-c": Form("{v} - {c}", SUM),
    "c-v": Form("{c} - {v}", SUM, PRODUCT),
    "-v": Form("-{v}", SUM, ATOM),  # a spreadsheet reads -v^2 as (-v)^2
    "v*c": Form("{v}*{c}", PRODUCT, PRODUCT),
    "v/c": Form("{v}/{c}", PRODUCT, PRODUCT),
    "c/v": Form("{c}/{v}", PRODUCT, POWER),
    "v^c": Form("{v}^{c}", POWER, ATOM),
    "c^v": Form("{c}^{v}", POWER, ATOM),
    "square": Form("{v}^2", POWER, ATOM),
    "root": Form("sign({v})*abs({v})^{c}", PRODUCT),
}


def plain(value: float) -> str:
    return repr(value).removesuffix(".0")


@dataclass(frozen=True)
class Notation:
    number: Callable[[float], str] = plain
    function: Callable[[str], str] = str
    forms: Mapping[str, Form] = field(default_factory=dict)  # where they differ from the usual

    def written(self, steps: Steps, v: str, binds: int = ATOM, needs: int = SUM) -> str:
        """The steps applied to the text v, in brackets unless it binds as tightly as it `needs`."""
        for kind, c in steps:
            call = Form(f"{self.function(kind)}({{v}})")
            form = self.forms.get(kind) or FORMS.get(kind, call)
            v = form.template.format(
                v=v if binds >= form.needs else f"({v})",
                c=f"({self.number(c)})" if c < 0 else self.number(c),
            )
            binds = form.binds
        return v if binds >= needs else f"({v})"
