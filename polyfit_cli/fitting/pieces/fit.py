"""The chosen curve as a model, with its residuals and a row for each candidate."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats, Ints, Table
from polyfit_cli.core.minimax.pieces import Approximation
from polyfit_cli.core.polynomial.piecewise import in_pieces
from polyfit_cli.core.record import record
from polyfit_cli.core.sample import Sample
from polyfit_cli.data.dataset import Dataset
from polyfit_cli.fitting.checks import Check
from polyfit_cli.fitting.pieces.allowance import errors
from polyfit_cli.fitting.pieces.diagnostics import residual_warnings, residuals_of
from polyfit_cli.fitting.pieces.request import Request
from polyfit_cli.fitting.pieces.search import Search, fewer_pieces, search
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.fitting.stated_noise import errors_along_x, is_understated
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.noise import Noise
from polyfit_cli.model.pieces import powers_of
from polyfit_cli.model.prediction import x_for
from polyfit_cli.model.scale import Scale
from polyfit_cli.wording import counted

KEPT_POINTS = 2_000  # in a model, for checking exported code against its tolerance


@record
class PiecesFit:
    """A point is named by its position in order of x."""

    dataset: Dataset
    request: Request
    found: Search

    @property
    def points(self) -> Sample:
        return self.dataset.sample.ascending.sample

    @cached_property
    def fitted(self) -> Floats:
        return self.found.best.curve(self.points.x[0])

    @cached_property
    def errors(self) -> Floats:
        """In y's own units, or as shares of y under a relative tolerance."""
        return self._errors(self.fitted)

    @cached_property
    def row(self) -> dict[str, Any]:
        """The chosen candidate's, in metrics.csv."""
        return self._row(self.found.best)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """One for each order and number of pieces, the cheapest first."""
        every = *fewer_pieces(self.dataset, self.request, self.found), *self.found.tried
        tried = {(one.order, one.pieces): one for one in every}
        tried.pop((self.found.best.order, self.found.best.pieces), None)
        rows = [self.row, *map(self._row, tried.values())]
        return sorted(rows, key=lambda row: (row["coefficients"], row["pieces"]))

    @cached_property
    def model(self) -> FittedCurve:
        best, options, row = self.found.best, self.request.options, self.row
        curve = best.curve if best.pieces > 1 else in_pieces(best.curve).pieces[0]
        coefficients, std_errors = powers_of(curve)
        return FittedCurve(
            order=best.order,
            lambda_=0.0,
            coefficients=coefficients,
            std_errors=std_errors,
            curve=curve,
            rivals=np.zeros((0, 0)),
            x_range=self.dataset.x_range,
            rows=self.points.rows,
            dropped=0,
            noise=self._noise(),
            basis=options.basis[0],
            intercept=options.intercept,
            solver="direct",
            labels=self.dataset.labels,
            tolerance=self.request.tolerance,
            points=self._kept_points() if self.request.tolerance else None,
            objective=row["objective"],
            status=row["status"],
            dof=row["dof"],
            r2=row["r2"],
            residual_sd=row["residual_sd"],
            max_residual=row["max_residual"],
        )

    @cached_property
    def checked(self) -> Residuals | None:
        """A spline's residuals. Minimax errors swing by design, and are not tested as noise."""
        best = self.found.best
        return (
            None
            if isinstance(best, Approximation)
            else residuals_of(self.dataset, best, self.model)
        )

    @cached_property
    def warnings(self) -> list[str]:
        source, note = self.dataset.source, self.model.noise.widening_note
        found = list(source.warnings if source else [])
        if self.row["status"] != "optimal":
            found.append("The errors do not equioscillate, so a slightly better curve may exist.")
        if self.checked:
            fixed = self.request.pieces or self.request.knots
            advice = "Try `pieces=auto`." if fixed else "Try more `pieces`, or another `order`."
            found += residual_warnings(self.checked, advice)
        if note:
            found.append(f"The stated errors look too small, or the pieces too few. {note}")
        return found

    @property
    def tolerance_check(self) -> Check | None:
        if (tolerance := self.request.tolerance) is None:
            return None
        largest, where = self.row["max_error"], self.place(int(np.abs(self.errors).argmax()))
        if largest > np.abs(self.errors).max():
            where = "a swing between points"
        return Check(
            f"max_error <= {tolerance.size:.15g}", largest, largest <= tolerance.size, where
        )

    @property
    def shortfall(self) -> str:
        """Says so if the tolerance is missed."""
        check, tolerance = self.tolerance_check, self.request.tolerance
        if check is None or tolerance is None or check.passed:
            return ""
        advice = "The points are too scattered, or too few, for more pieces to help."
        if self.request.pieces or self.request.knots:
            advice = "Allow more pieces or a higher order."
        elif self.request.options.through_origin:
            advice = "A curve through the origin has only one piece."
        least = self.amount(self.row["max_error"])
        return (
            f"The tolerance of {self.amount(tolerance.size)} cannot be met. The least error that "
            f"was found is {least}, with {self.description}. {advice}"
        )

    @property
    def description(self) -> str:
        order, pieces = self.row["order"], self.row["pieces"]
        return f"order {order}" if pieces == 1 else f"{counted(pieces, 'piece')} of order {order}"

    def amount(self, error: float, digits: int = 5) -> str:
        """An error as the tolerance is written."""
        relative = self.request.tolerance and self.request.tolerance.relative
        return f"{100 * error:.{digits}g}%" if relative else f"{error:.{digits}g}"

    def residual_check(self, limit: float) -> Check:
        largest, at = self.row["max_residual"], self._sizes(self.fitted).argmax()
        return Check(
            f"max_residual <= {limit:.15g}", largest, largest <= limit, self.place(int(at))
        )

    def place(self, point: int) -> str:
        assert self.dataset.source
        return f"{self.dataset.source.place} {self._numbers(np.array([point]))[0]}"

    @np.errstate(all="ignore")
    def residuals(self, most: int | None = None) -> Table:
        """In the points' own order: all of them, or the `most` with the largest errors."""
        at = np.arange(self.points.rows)
        if most and len(at) > most:
            at = np.argpartition(-np.abs(self.errors), most)[:most]
        at = at[np.argsort(self._numbers(at))]
        x, y = self.points.x[0], self.points.y[0, at]
        assert self.dataset.source
        table: Table = {self.dataset.source.place: self._numbers(at), "x": x[at], "y": y}
        table |= {"fitted": self.fitted[at], "residual": y - self.fitted[at]}
        if self.request.tolerance:
            table["error"] = self.errors[at]
        if self.checked:
            leverage, studentized = self.checked.standing(at)
            table |= {"studentized": studentized, "leverage": leverage}
            table["outlier"] = np.isin(at, self.checked.outliers)
        table["used"] = np.ones(len(at), bool)
        if len(self.model.shape.inside) == 1:
            table["x_found"] = x_for(self.model, y, extrapolate=True)[0]
        return table

    def _numbers(self, points: Ints) -> Ints:
        assert self.dataset.source
        given = self.dataset.sample.ascending.original(points)
        return np.asarray(self.dataset.source.number(given), np.int64)

    def _errors(self, fitted: Floats) -> Floats:
        relative = bool(self.request.tolerance and self.request.tolerance.relative)
        scale = Scale("y", self.dataset.labels.y_transform)
        return errors(scale, self.points.y[0], fitted, relative)

    def _sizes(self, fitted: Floats) -> Floats:
        """Of the errors in y's own units."""
        return np.abs(Scale("y", self.dataset.labels.y_transform).errors(self.points.y[0], fitted))

    def _weighted_squares(self, values: Floats) -> float:
        scaled = values if self.points.y_err is None else values / self.points.y_err
        return float(scaled @ scaled)

    @cached_property
    def _total_squares(self) -> float:
        y, y_err = self.points.y[0], self.points.y_err
        mean = np.average(y, weights=None if y_err is None else (y_err.min() / y_err) ** 2)
        return self._weighted_squares(y if self.request.options.through_origin else y - mean)

    def _row(self, one: Any) -> dict[str, Any]:
        rows, fitted = self.points.rows, one.curve(self.points.x[0])
        missed, minimax = self.points.y[0] - fitted, isinstance(one, Approximation)
        rss, total = float(missed @ missed), self._total_squares
        fixed = 1 if self.request.options.through_origin else 0  # the constant is then not fitted
        dof = float(one.pieces * one.order + 1 - fixed if minimax else one.dof)
        row: dict[str, Any] = {
            "objective": self.request.options.objective[0],
            "order": int(one.order),
            "pieces": int(one.pieces),
            "coefficients": int(one.pieces * (one.order + 1) - fixed),
            "status": "inaccurate" if minimax and not one.optimal else "optimal",
            "train_rmse": math.sqrt(rss / rows),
            "max_residual": float(self._sizes(fitted).max()),
            "max_error": float(np.abs(self._errors(fitted)).max()),
            "dof": dof,
            "r2": 1 - self._weighted_squares(missed) / total if total else math.nan,
            "residual_sd": math.sqrt(rss / (rows - dof)) if rows > dof else math.nan,
        }
        if minimax and self._swings(one, row["max_error"]):
            row["max_error"] = float(one.error)
        if self.points.y_err is not None:
            row["chi2"] = self._weighted_squares(missed)
        return row if minimax else row | {"score": float(one.score)}

    def _swings(self, one: Approximation, at_points: float) -> bool:
        """Whether its error is that of a swing between the points."""
        if (tolerance := self.request.tolerance) is None or one.error <= tolerance.size:
            return False
        if self.dataset.labels.y_transform:  # beyond the tolerance, the two are measured apart
            return at_points <= tolerance.size
        return one.error > at_points * (1 + 1e-6)

    def _noise(self) -> Noise:
        best, stated, weighted = self.found.best, self.dataset.sigma, self.points.y_err is not None
        freedom = self.points.rows - self.row["dof"]
        rss = self._weighted_squares(self.points.y[0] - self.fitted)
        seen = math.sqrt(rss / freedom) if freedom > 0 else math.nan
        along = errors_along_x(self.points) if weighted else None
        if stated is None:
            sigma = seen if isinstance(best, Approximation) else float(best.noise)
            return Noise(sigma, False, max(freedom, 0.0), weighted=weighted, stated=along)
        widened = not isinstance(best, Approximation) and is_understated(rss / stated**2, freedom)
        scatter = seen if widened else 0.0
        return Noise(
            stated, True, max(freedom, 0.0), weighted=weighted, stated=along, scatter=scatter
        )

    def _kept_points(self) -> Floats:
        """The ends, and the worst of each short stretch of x."""
        sizes, rows = np.abs(self.errors), self.points.rows
        stretches = np.array_split(np.arange(rows), min(rows, KEPT_POINTS))
        at = np.unique([0, rows - 1, *(some[sizes[some].argmax()] for some in stretches)])
        labels = self.dataset.labels
        x, y = Scale("x", labels.x_transform), Scale("y", labels.y_transform)
        return np.column_stack([x.own(self.points.x[0, at]), y.own(self.points.y[0, at])])


def fit_pieces(dataset: Dataset, request: Request) -> PiecesFit:
    return PiecesFit(dataset, request, search(dataset, request))
