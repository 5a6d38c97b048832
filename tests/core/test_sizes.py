import numpy as np
import pytest

from polyfit_cli.core.sizes import Sizes


@pytest.mark.parametrize("rows", [1, 127, 129, 20_000, 300_001])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_searches_find_what_a_look_at_every_value_does(rows, weighted):
    random = np.random.default_rng(rows)
    values = random.normal(size=rows)
    values[-40:] *= 30  # the largest share a run, and it is the short last one
    errors = random.uniform(0.1, 10, rows) if weighted else None
    expected, sizes = np.abs(values / errors if weighted else values), Sizes(values, errors)
    assert sizes.total == pytest.approx(np.square(expected).sum(), rel=1e-12)
    for most in (1, 50, 1000):
        assert sizes.largest(most).tolist() == np.argsort(-expected)[:most].tolist()
    for limit in (0, 3, 1e9):
        found = [at for some in sizes.at_least(limit) for at in some.tolist()]
        assert found == np.flatnonzero(expected >= limit).tolist()


def test_ties_fill_the_count_and_nan_is_passed_over():
    values = np.zeros(5000)
    values[:300], values[400] = np.nan, -np.inf
    found = Sizes(values, None).largest(10)
    assert (found[0], len(set(found.tolist())), found.min() >= 300) == (400, 10, True)
