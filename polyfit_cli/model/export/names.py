"""The name of an exported function, which must serve in both C and Python."""

import keyword
import math
import re

from polyfit_cli.errors import KeyFault, quoted

DEFAULT = "polyfit_eval"
C_KEYWORDS = """alignas alignof asm auto bool break case char const constexpr continue default do
double else enum extern false float for goto if inline int long nullptr register restrict return
short signed sizeof static static_assert struct switch thread_local true typedef typeof
typeof_unqual union unsigned void volatile while"""
OF_MATH_H = "fmax fmin j0 j1 jn logb nearbyint rint round scalbn tgamma y0 y1 yn"
OF_THE_CODE = "abs getattr main sum"


def checked_name(name: object) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)):
        raise KeyFault(
            "name",
            f"{quoted(name)} cannot name a function. Use letters, digits and _, with no digit "
            "first.",
        )
    if keyword.iskeyword(name) or name in C_KEYWORDS.split() or re.match(r"_[A-Z_]", name):
        raise KeyFault("name", f"{quoted(name)} is reserved in C or Python. Choose another.")
    functions = [*(k for k, v in vars(math).items() if callable(v)), *OF_MATH_H.split()]
    if name in OF_THE_CODE.split() or any(name in (f, f"{f}f", f"{f}l") for f in functions):
        raise KeyFault("name", f"{quoted(name)} is a standard function's name. Choose another.")
    return name
