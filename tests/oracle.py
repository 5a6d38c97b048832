"""The textbook formulas in 260-digit arithmetic: the slow, obvious twin of the core."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 260


class Exact:
    def __init__(
        self, x, y, order, lam=0, basis="monomial", intercept="penalized", domain=None, y_err=None
    ):
        self.order, self.basis, self.intercept = order, basis, intercept
        self.low, self.high = map(mp.mpf, domain or (float(min(x)), float(max(x))))
        scale = [1 / mp.mpf(float(e)) for e in (np.ones(len(x)) if y_err is None else y_err)]
        self.design = mp.matrix(
            [[f * s for f in self.row(v)] for v, s in zip(x, scale, strict=True)]
        )
        self.y = mp.matrix([mp.mpf(float(v)) * s for v, s in zip(y, scale, strict=True)])
        self.hessian = self.design.T * self.design
        for j in range(intercept == "free", self.hessian.rows):
            self.hessian[j, j] += mp.mpf(lam) or mp.mpf(10) ** -140  # the limit of smallest norm
        self.w = mp.lu_solve(self.hessian, self.design.T * self.y)
        self.rss = mp.norm(self.design * self.w - self.y) ** 2

    def row(self, x):
        x = mp.mpf(float(x))
        t = (
            x
            if self.basis == "monomial"
            else (2 * x - self.low - self.high) / (self.high - self.low)
        )
        f = [mp.mpf(1), t]
        for j in range(1, self.order):
            if self.basis == "chebyshev":
                f.append(2 * t * f[j] - f[j - 1])
            elif self.basis == "legendre":
                f.append(((2 * j + 1) * t * f[j] - j * f[j - 1]) / (j + 1))
            else:
                f.append(t * f[j])
        return [x * v for v in f[: self.order]] if self.intercept == "none" else f[: self.order + 1]

    def __call__(self, x):
        return np.array([float(mp.fdot(self.row(v), self.w)) for v in x])

    @property
    def weights(self):
        return np.array([float(w) for w in self.w])

    def std_errors(self, sigma=None):
        variance = self.rss / (self.design.rows - self.design.cols) if sigma is None else sigma**2
        inverse = self.hessian**-1
        return np.array([float(mp.sqrt(variance * inverse[j, j])) for j in range(inverse.rows)])
