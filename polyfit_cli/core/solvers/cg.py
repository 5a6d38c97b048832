"""Conjugate gradient: each exact step keeps what the earlier ones gained.

It multiplies by A and then by A'. With A'A formed, rounding stalls it short of the optimum.
"""

from collections.abc import Callable, Iterator

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.solvers.problem import Problem, dot
from polyfit_cli.methods import Settings


def cg(p: Problem, settings: Settings) -> Iterator[Floats]:
    return conjugate_gradient(p, precondition=lambda g: g)


def conjugate_gradient(p: Problem, precondition: Callable[[Floats], Floats]) -> Iterator[Floats]:
    w, r = p.full(0.0), p.z  # r is the residual z - Aw
    g = -r @ p.a
    h = precondition(g)
    d, gh = -h, dot(g, h)
    while True:
        ad = d @ p.a.mT
        alpha = gh / (dot(ad, ad) + dot(p.lam * d, d))
        w, r = w + alpha * d, r - alpha * ad
        yield w
        g = p.lam * w - r @ p.a
        h = precondition(g)
        previous, gh = gh, dot(g, h)
        d = gh / previous * d - h
