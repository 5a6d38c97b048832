"""Newton's method on the curve and the points' feet together, for errors in x and in y.

Each foot belongs to one point, so the feet can be eliminated from the Newton system. What is left
is as small as the curve's own. A curve is held as amounts of some features that are nearly
orthonormal on the points, which keeps that system well conditioned.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats, gram
from polyfit_cli.core.feet import Feet, Search, derivatives, feet_near
from polyfit_cli.core.polynomial.space import Space, chebyshev_rows
from polyfit_cli.core.sample import Sample

ROUNDS = 7
NEARLY = 1e-11  # of chi2: after a step that takes off less, what is left is about its square
SHORT = 1e-4  # of x_err: and so it is after a foot has moved by less


class System(NamedTuple):
    """The curve moves by the d for which `hessian` d = `pull`, and the feet by `own` - d `drag`."""

    hessian: Floats
    pull: Floats
    own: Floats
    drag: Floats


def system(x_variance: Floats, features: Floats, shift: Floats, state: Floats) -> System:
    """From the features and their slopes at the feet, and the miss, slope and bend there.

    All of those are in units of y_err. The slopes in `features` are overwritten.
    """
    t, change, miss, slope, bend = features[0], features[1], state[0], state[1], state[2]
    steep = x_variance * slope
    flat = 1 + steep * slope
    curvature = np.maximum(flat - x_variance * miss * bend, 0.01 * flat)  # of the foot's cost
    mixed = slope * t
    mixed -= np.multiply(miss, change, out=change)
    own = (steep * miss - shift) / curvature
    drag = np.multiply(mixed, x_variance / curvature, out=change)
    return System(gram(t) - drag.dot(mixed.T), t.dot(miss) - mixed.dot(own), own, drag)


def rushed(sample: Sample, space: Space, inverse: Floats, z: Floats) -> Feet | None:
    """The feet after full steps from the curve `inverse` z, with no safeguard.

    Most fits need three or four. It gives up as soon as a step is not much shorter than the last.
    """
    terms = derivatives(space, inverse.T)
    search = Search.of(sample, space, table := z.dot(terms))
    weight, promised = 1 / search.y_err, np.inf
    y, shift = search.y * weight, search.to_tangents()
    with suppress(np.linalg.LinAlgError):
        for _ in range(ROUNDS):
            rows = chebyshev_rows(search.t + shift, terms.shape[-1], weight)
            features, state = terms[:2] @ rows, _state(y, table, rows)
            hessian, pull, own, drag = system(search.x_variance, features, shift, state)
            step = np.linalg.inv(hessian).dot(pull)
            before, promised = promised, float(step.dot(pull))
            if not 0 <= promised < before / 4:
                break
            z, move = z + step, own - step.dot(drag)
            table = z.dot(terms)
            if promised < NEARLY * sample.rows:
                np.linalg.cholesky(hessian)  # it fails at a saddle
                if np.count_nonzero(np.abs(move) > SHORT * search.x_err):
                    return feet_near(sample, space, inverse.dot(z), shift + move)
                search = Search(table, *search[1:])
                miss, slope, bend = (row * search.y_err for row in _state(y, table, rows))
                feet = Feet(
                    sample, space, inverse.dot(z), *search.moved(shift, miss, slope, bend, move)
                )
                vars(feet)["search"] = search
                return feet
            shift = shift + move
    return None


def _state(y: Floats, table: Floats, rows: Floats) -> Floats:
    state = table.dot(rows)
    np.subtract(y, state[0], out=state[0])
    return state
