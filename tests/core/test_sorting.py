"""Dealing into buckets against NumPy's stable sort."""

import numpy as np
import pytest

from polyfit_cli.core.sorting import _even_buckets, sorted_by_first

ROWS = 300_000
SHAPES = {
    "even": lambda u: u,
    "rounded": lambda u: u.round(3),
    "decades": lambda u: 10 ** (6 * u),
    "every size and sign": lambda u: np.sin(1e6 * u) * 10 ** (300 * u - 150),
    "timestamps": lambda u: 1.7e9 + u,
    "one far away": lambda u: np.where(u == u.max(), 1e150, u * 1e-140),
    "mostly zeros of both signs": lambda u: np.where(u < 0.999, 0.0 * (u - 0.5), u),
    "falling": lambda u: -np.sort(u),
}


def drawn(shape):
    return SHAPES[shape](np.random.default_rng(0).random(ROWS))


@pytest.mark.parametrize("shape", SHAPES)
def test_points_come_in_order_and_equal_x_keep_theirs(shape):
    x, y = drawn(shape), np.arange(ROWS) / 7
    order = np.argsort(x, kind="stable")
    for found, expected in zip(sorted_by_first([x, y]), (order, x[order], y[order]), strict=True):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("shape", ["even", "decades", "timestamps", "one far away"])
def test_no_bucket_gets_much_more_than_its_share(shape):
    x = drawn(shape)
    assert np.bincount(_even_buckets(x)(x)).max() < 4 * ROWS / 256
