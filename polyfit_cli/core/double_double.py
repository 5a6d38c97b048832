"""Double-double arithmetic: about 32 digits, as the unevaluated sum of two floats.

After Dekker, "A floating-point technique for extending the available precision" (1971).
numpy.longdouble is no substitute, because it is plain float64 on Windows and Apple silicon.
"""

from typing import NamedTuple

import numpy as np

from polyfit_cli.core.arrays import Floats


class Pair(NamedTuple):
    high: Floats
    low: Floats


def _halves[T: (Floats, float)](a: T) -> tuple[T, T]:
    """Of 26 bits each, so that they multiply without rounding (Veltkamp)."""
    scaled = a * 134217729.0  # 2^27 + 1
    high = scaled - (scaled - a)
    return high, a - high


def exact_sum(a: Floats, b: Floats | float) -> Pair:
    """The rounded sum and its rounding error (Knuth)."""
    total = a + b
    b_part = total - a
    return Pair(total, (a - (total - b_part)) + (b - b_part))


def add(a: Pair, b: Pair) -> Pair:
    total, error = exact_sum(a.high, b.high)
    return exact_sum(total, error + (a.low + b.low))


def times[T: (Floats, float)](a: Pair, b: T) -> Pair:
    product, (high, low), (b_high, b_low) = a.high * b, _halves(a.high), _halves(b)
    error = high * b_high - product + high * b_low + low * b_high + low * b_low
    return Pair(product, error + a.low * b)


def over[T: (Floats, float)](a: Pair, b: T) -> Pair:
    """The remainder of a rounded quotient is a float, and so is each step towards it."""
    quotient = a.high / b
    (high, low), (b_high, b_low) = _halves(quotient), _halves(b)
    remainder = a.high - high * b_high - high * b_low - low * b_high - low * b_low
    return Pair(quotient, (remainder + a.low) / b)


def matmul(a: Pair, b: Floats) -> tuple[Floats, Floats]:
    """The product ab, with about six more digits than floats keep where it cancels.

    This is Ozaki's splitting: the leading halves of a and b multiply without rounding.
    It also returns the size of the terms that were rounded, which bounds the error.
    """
    bits = (52 - b.shape[-2].bit_length()) // 2
    a_coarse, b_coarse = _on_grid(a.high, bits, -1), _on_grid(b, bits, -2)
    a_fine, b_fine = a.high - a_coarse + a.low, b - b_coarse
    product = a_coarse @ b_coarse + (a_coarse @ b_fine + a_fine @ b)
    return product, abs(product) + abs(a_coarse) @ abs(b_fine) + abs(a_fine) @ abs(b)


def _on_grid(a: Floats, bits: int, axis: int) -> Floats:
    """Round to multiples of a power of two that is `bits` below the largest along the axis."""
    exponent = np.frexp(np.abs(a).max(axis, keepdims=True))[1]
    shift: Floats = np.ldexp(1.5, exponent + 52 - bits)
    return (a + shift) - shift
