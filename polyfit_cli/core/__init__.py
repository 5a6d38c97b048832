"""The numerical core: arrays in, frozen values out. No files, printing or pandas.

Notation, used throughout. With n points and p weights, X is the n x p design matrix in the
spec's basis, and every solver minimises

    E(w) = 1/2 |Xw - y|^2 + 1/2 lambda |w|^2.

X itself is never built on the direct path. T is the Chebyshev design matrix, T = QR, and K is
the triangular matrix from weights to Chebyshev coefficients c = Kw, so that X = Q(RK).
With z = Q'y, all that a fit needs is the small matrix A = RK and the short vector z.

The first axis of an array counts draws of the data. An array that depends on x alone has
length 1 there when all draws share their x, and broadcasts.
"""
