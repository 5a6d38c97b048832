"""A curve's coefficients in powers of x, whether it has one piece or several."""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.polynomial.basis import Basis
from polyfit_cli.core.polynomial.curve import Curve
from polyfit_cli.core.polynomial.piecewise import Piecewise
from polyfit_cli.core.polynomial.powers import coefficients_of_x


@np.errstate(all="ignore")
def powers_of(curve: Curve | Piecewise) -> tuple[Floats, Floats]:
    """The coefficients, constant first, and their standard errors. Pieces have a row each."""
    if isinstance(curve, Piecewise):
        values, errors = zip(*map(powers_of, curve.pieces), strict=True)
        return np.array(values), np.array(errors)
    to_powers = Basis("monomial", curve.space, len(curve.chebyshev)).from_chebyshev
    constant = np.zeros(int(curve.space.through_origin))
    return (
        coefficients_of_x(curve.space, [curve.chebyshev]),
        np.append(constant, np.hypot.reduce(curve.covariance_factor @ to_powers.T, initial=0.0)),
    )
