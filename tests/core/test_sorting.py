import numpy as np
import pytest

from polyfit_cli.core.levels import Levels
from polyfit_cli.core.sample import Sample
from polyfit_cli.core.sorting import _even_buckets

RANDOM, ROWS = np.random.default_rng(0), 60_000


@pytest.mark.parametrize(
    "x",
    [
        RANDOM.uniform(-1, 1, ROWS),
        RANDOM.integers(0, 7, ROWS) * 1.0,
        RANDOM.normal(0, 1, ROWS).round(3),
        10 ** RANDOM.uniform(-90, 90, ROWS),
        np.append(1.7e9 + RANDOM.uniform(0, 1e-3, ROWS), 0),
        np.arange(ROWS, 0.0, -1),
        RANDOM.choice([-1, 1], 5 * ROWS) * 10 ** RANDOM.uniform(-150, 150, 5 * ROWS),
        np.append(RANDOM.uniform(0, 1e-140, ROWS), 1e150),
        np.append(RANDOM.choice([-0.0, 0.0], ROWS), RANDOM.uniform(-1, 1, 60)),
    ],
)
def test_many_points_are_sorted_as_a_stable_sort_would(x):
    y, y_err, x_err = RANDOM.uniform(1, 2, (3, len(x)))
    found, rows = Sample(x[None], y[None], y_err, x_err=x_err).ascending, x.argsort(kind="stable")
    points = found.sample
    assert (found.original(np.arange(len(x))) == rows).all()
    assert np.array_equal(
        [points.x[0], points.y[0], points.y_err, points.x_err],
        np.array([x, y, y_err, x_err])[:, rows],
    )


@pytest.mark.parametrize(
    "spread",
    [
        lambda u: u,
        lambda u: 10 ** (6 * u),
        lambda u: 1.7e9 + u,
        lambda u: np.r_[1e99, u],
        lambda u: -(10 ** (6 * u)),
        lambda u: 5 + np.tan(3.1 * (u - 0.5)) ** 3,
    ],
)
def test_no_bucket_gets_much_more_than_its_share(spread):
    x = spread(np.random.default_rng(0).random(ROWS))
    assert np.bincount(_even_buckets(x)(x)).max() < 4 * ROWS / 256


def test_levels_are_pooled_across_blocks():
    """Each level holds 1 and 4 with errors 1 and 2: the mean is 1.6, and chi2 0.36 + 1.44."""
    count = 20_000
    levels = Levels(np.repeat(np.arange(count, dtype=float), 2))
    y, y_err = np.tile([1.0, 4], count), np.tile([1.0, 2], count)
    means, errors, pure_error = levels.pooled(y, y_err)
    assert pytest.approx(np.tile([1.6, 0.8**0.5], (count, 1))) == np.array([means, errors]).T
    assert pure_error == pytest.approx(1.8 * count)
    assert levels.pooled(y).pure_error == 4.5 * count


def test_the_rows_at_each_level_are_counted():
    levels = Levels(np.repeat([0.5, 1, 2, 7, 8], [2, 1, 4, 3, 1]))
    assert (levels.count, levels.repeated) == (5, 3)
    assert levels.sizes(np.array([0, 2, 4])).tolist() == [2, 4, 1]
