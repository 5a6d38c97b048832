"""Pieces that meet in value at given knots, solved together.

The unknowns are the value at each knot and end, and between them each piece's amounts of
T_j - T_(j mod 2) for j from 2 up, which are 0 at both of its ends.
"""

from functools import cached_property
from itertools import pairwise

import numpy as np

from polyfit_cli.core.arrays import Bools, Floats, Ints
from polyfit_cli.core.minimax.exchange import Levelled
from polyfit_cli.core.minimax.points import Points
from polyfit_cli.core.minimax.working_set import solve, spread
from polyfit_cli.core.polynomial.space import Space
from polyfit_cli.core.record import record

BINDING = 1e-7  # a row of the reference with a smaller multiplier does not hold the error up
MOST_EASINGS = 8


@record
class Joined:
    points: Points
    order: int
    knots: Floats

    @cached_property
    def spaces(self) -> list[Space]:
        edges = [float(self.points.x[0]), *self.knots.tolist(), float(self.points.x[-1])]
        return [Space(low, high) for low, high in pairwise(edges)]

    @cached_property
    def parts(self) -> list[Points]:
        """Each piece's points. Those at a knot belong to the piece on its right."""
        sites = self.points.sites
        cuts = [0, *np.searchsorted(sites, self.knots).tolist(), len(sites)]
        return [self.points.between(first, after - 1) for first, after in pairwise(cuts)]

    @property
    def size(self) -> int:
        return len(self.spaces) * self.order + 1

    def chebyshev(self, unknowns: Floats) -> list[Floats]:
        return [unknowns[self._columns(i)] @ self._shapes for i in range(len(self.spaces))]

    @np.errstate(all="ignore")
    def best(self, limit: float | None = None) -> Levelled:
        return self._solve(np.zeros(self.size), np.ones(len(self.spaces), bool), limit)

    @np.errstate(all="ignore")
    def eased(self, found: Levelled) -> Floats:
        """The optimum leaves most pieces free to be as bad as the worst. So hold the worst pieces
        fixed and fit the rest again, then do the same for the worst of those, a few times over.
        """
        unknowns, free = found.coefficients, np.ones(len(self.spaces), bool)
        for _ in range(MOST_EASINGS):
            rows, _, shares = found.reference
            free[self._owners(rows[shares > BINDING])] = False
            if not free.any():
                break
            before, found = found.error, self._solve(unknowns, free)
            if not found.error <= before:
                break
            unknowns = found.coefficients
        return unknowns

    def errors(self, unknowns: Floats) -> Floats:
        pieces = zip(self.parts, self.spaces, self.chebyshev(unknowns), strict=True)
        return np.concatenate([part.errors(space, series) for part, space, series in pieces])

    def _solve(self, held: Floats, free: Bools, limit: float | None = None) -> Levelled:
        """The best for the free pieces, while the others keep their unknowns."""
        moving = np.ones(self.size, bool)
        for piece in np.flatnonzero(~free).tolist():
            moving[self._columns(piece)] = False
        counted = np.repeat(free, np.diff(self._offsets))

        def whole(some: Floats) -> Floats:
            unknowns = held.copy()
            unknowns[moving] = some
            return unknowns

        def system(rows: Ints) -> tuple[Floats, Floats]:
            a, b = self._system(rows)
            return a[:, moving], b - a[:, ~moving] @ held[~moving]

        def errors(some: Floats) -> Floats:
            return self.errors(whole(some)) * counted

        rows = self._first_rows[counted[self._first_rows]]
        if not moving.any():  # lines between values that are held
            rows = np.array([errors(held[moving]).argmax()])
        found = solve(system, errors, rows, len(counted), limit)
        return found._replace(coefficients=whole(found.coefficients))

    @cached_property
    def _first_rows(self) -> Ints:
        count = 2 * self.order + 3
        parts = zip(self._offsets, self.parts, strict=False)
        return np.concatenate([at + part.starts[spread(part.sites, count)] for at, part in parts])

    @cached_property
    def _offsets(self) -> Ints:
        return np.cumsum([0, *(len(part.x) for part in self.parts)])

    @cached_property
    def _shapes(self) -> Floats:
        """The Chebyshev series that each of a piece's unknowns multiplies."""
        shapes, j = np.eye(self.order + 1, k=1), np.arange(2, self.order + 1)
        shapes[j - 1, j % 2] = -1
        shapes[0, :2], shapes[-1, :2] = (0.5, -0.5), (0.5, 0.5)
        return shapes

    def _columns(self, piece: int) -> slice:
        return slice(piece * self.order, (piece + 1) * self.order + 1)

    def _owners(self, rows: Ints) -> Ints:
        return np.searchsorted(self._offsets, rows, side="right") - 1

    def _system(self, rows: Ints) -> tuple[Floats, Floats]:
        a, b, owners = np.zeros((len(rows), self.size)), np.empty(len(rows)), self._owners(rows)
        for piece in np.unique(owners).tolist():
            own = owners == piece
            t, b[own] = self.points.system(self.spaces[piece], self.order + 1, rows[own])
            a[own, self._columns(piece)] = t @ self._shapes.T
        return a, b
