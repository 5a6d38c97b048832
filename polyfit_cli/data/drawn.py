"""Draw noisy samples of a known function."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyfit_cli import limits
from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.data.expression import evaluate
from polyfit_cli.data.streams import draw
from polyfit_cli.errors import KeyFault

CHECKED = 2_000_000  # points; enough to check in a moment
OUTLIER_NOISE = 20  # times sigma
HOLDOUTS = ("validation", "test", "true")


@dataclass(frozen=True)
class Population:
    """What the points are drawn from. Each field is the spec key of its name."""

    function: str
    domain: tuple[float, float]
    spacing: str
    mu: float
    x_sigma: float
    outlier_rate: float
    validation_size: int
    test_size: int
    seed: int

    def dataset(self, size: int, sigma: float, repeats: range) -> Dataset:
        holdouts = {purpose: self.holdout(purpose, size, sigma, repeats) for purpose in HOLDOUTS}
        return Dataset(self.training(size, sigma, repeats), self.domain, sigma, holdouts)

    def training(self, size: int, sigma: float, repeats: range) -> Sample:
        x = self._positions(size, repeats)
        noise = draw(self.seed, "train", size, repeats, size)
        if count := int(self.outlier_rate * size + 0.5):
            lots = draw(self.seed, "outliers", size, repeats, size)
            noise[np.arange(len(noise))[:, None], np.argsort(lots)[:, :count]] *= OUTLIER_NOISE
        y = self._noisy(x, sigma, noise)
        if self.x_sigma:
            x = x + self.x_sigma * draw(self.seed, "x_noise", size, repeats, size)
        return Sample(x, y)

    def holdout(self, purpose: str, size: int, sigma: float, repeats: range) -> Sample:
        """The `validation` or `test` points, or the `true` curve at the test x."""
        count = self.validation_size if purpose == "validation" else self.test_size
        x = self._midpoints(count)
        if purpose == "true":
            return Sample(x, self.truth(x))
        return Sample(x, self._noisy(x, sigma, draw(self.seed, purpose, size, repeats, count)))

    def truth(self, x: Floats) -> Floats:
        y = np.broadcast_to(evaluate(self.function, x), x.shape)
        if not (fine := np.abs(y) <= limits.MAGNITUDE).all():
            bad = np.argmin(fine)
            finite = np.isfinite(y.flat[bad])
            problem = f"is beyond {limits.MAGNITUDE:g}" if finite else "is not finite"
            raise KeyFault(
                "function",
                f"`{self.function}` {problem} at x = {x.flat[bad]:g}. Change it, or `domain`.",
            )
        return y

    def check(self, sizes: Sequence[int]) -> None:
        """Refuse a function that is not finite before any work starts, on a share of its x."""
        self.truth(np.array(self.domain))
        for count in (self.validation_size, self.test_size):
            self.truth(self._midpoints(min(count, CHECKED)))
        for size in sizes[: max(1, 10 * CHECKED // max(sizes))][:1000]:
            self.truth(self._positions(min(size, CHECKED), range(1)))

    def _noisy(self, x: Floats, sigma: float, noise: Floats) -> Floats:
        noise *= sigma
        noise += self.truth(x) + self.mu
        return noise

    def _positions(self, size: int, repeats: range) -> Floats:
        low, high = self.domain
        if self.spacing == "random":
            return low + (high - low) * draw(self.seed, "x", size, repeats, size)
        if self.spacing == "chebyshev":
            share: Floats = np.sin(np.pi / 2 * (np.arange(size)[None] + 0.5) / size) ** 2
            return low + (high - low) * share
        return np.linspace(low, high, size, endpoint=self.spacing == "even")[None]

    def _midpoints(self, count: int) -> Floats:
        low, high = self.domain
        return low + (high - low) * (np.arange(count)[None] + 0.5) / count
