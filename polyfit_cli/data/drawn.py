"""Draw noisy samples of the spec's function."""

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.streams import draw
from polyfit_cli.spec.expression import evaluate
from polyfit_cli.spec.model import Spec

CHECKED = 2_000_000  # points; enough to check in a moment


def truth(spec: Spec, x: Floats) -> Floats:
    y = np.broadcast_to(evaluate(spec.function, x), x.shape)
    if not (fine := np.abs(y) <= limits.MAGNITUDE).all():
        bad = np.argmin(fine)
        problem = (
            "is not finite" if not np.isfinite(y.flat[bad]) else f"is beyond {limits.MAGNITUDE:g}"
        )
        raise spec.fault(
            "function",
            f"`{spec.function}` {problem} at x = {x.flat[bad]:g}. Change it, or `domain`.",
        )
    return y


def check(spec: Spec) -> None:
    """Find a function that is not finite now. The run checks any points that this leaves out."""
    truth(spec, np.array(spec.domain))
    for count in (spec.validation_size, spec.test_size):
        truth(spec, _midpoints(spec, min(count, CHECKED)))
    for size in spec.sample_size[: max(1, 10 * CHECKED // max(spec.sample_size))][:1000]:
        truth(spec, _positions(spec, min(size, CHECKED), range(1)))


def training(spec: Spec, size: int, sigma: float, repeats: range) -> Sample:
    x = _positions(spec, size, repeats)
    y = _noisy(spec, x, sigma, draw(spec.seed, "train", size, repeats, size))
    if spec.x_sigma:
        x = x + spec.x_sigma * draw(spec.seed, "x_noise", size, repeats, size)
    return Sample(x, y)


def holdout(spec: Spec, purpose: str, size: int, sigma: float, repeats: range) -> Sample:
    """The `validation` or `test` points, or the `true` curve at the test x."""
    count = spec.validation_size if purpose == "validation" else spec.test_size
    x = _midpoints(spec, count)
    if purpose == "true":
        return Sample(x, truth(spec, x))
    return Sample(x, _noisy(spec, x, sigma, draw(spec.seed, purpose, size, repeats, count)))


def _noisy(spec: Spec, x: Floats, sigma: float, noise: Floats) -> Floats:
    noise *= sigma
    noise += truth(spec, x) + spec.mu
    return noise


def _positions(spec: Spec, size: int, repeats: range) -> Floats:
    low, high = spec.domain
    if spec.spacing == "random":
        return low + (high - low) * draw(spec.seed, "x", size, repeats, size)
    if spec.spacing == "chebyshev":
        share: Floats = np.sin(np.pi / 2 * (np.arange(size)[None] + 0.5) / size) ** 2
        return low + (high - low) * share
    return np.linspace(low, high, size, endpoint=spec.spacing == "even")[None]


def _midpoints(spec: Spec, count: int) -> Floats:
    low, high = spec.domain
    return low + (high - low) * (np.arange(count)[None] + 0.5) / count
