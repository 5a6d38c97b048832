"""The Model that `fit` and `load` return."""

import os
import warnings
from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from polyfit_cli.api.arguments import drawn, path_of, writing
from polyfit_cli.api.summary import Summary, summarised
from polyfit_cli.core.arrays import Floats, Table
from polyfit_cli.core.ridge.estimate import Estimate
from polyfit_cli.data import dates
from polyfit_cli.data.values import floats, is_pandas, x_of_model
from polyfit_cli.errors import KeyFault, PolyfitError
from polyfit_cli.fitting.residuals import Residuals
from polyfit_cli.fitting.solution import Solution
from polyfit_cli.model import calculus, own_units
from polyfit_cli.model.fitted import FittedCurve
from polyfit_cli.model.reading import Reading
from polyfit_cli.whole_files import write_whole
lazy from polyfit_cli.model import file
lazy from polyfit_cli.model.export import export
lazy from polyfit_cli.report import figures
lazy from polyfit_cli.report.model_summary import model_summary

# Where each attribute of a Model is found. A plain fit has not yet computed them.
ATTRIBUTES = {
    "order": "_fitted.order",
    "lambda_": "_fitted.lambda_",
    "coefficients": "_estimate.coefficients",
    "std_errors": "_estimate.std_errors",
    "pieces": "_fitted.pieces",
    "knots": "_fitted.own_knots",
    "residual_sd": "_fitted.residual_sd",
    "r2": "_fitted.r2",
    "rows": "_fitted.rows",
    "dof": "_fitted.dof",
    "sigma": "_fitted.noise.sigma",
    "noise": "_fitted.noise.pattern.kind",
    "x_range": "_fitted.own_range",
    "x_transform": "_fitted.x_scale.formula",
    "y_transform": "_fitted.y_scale.formula",
    "x_name": "_labels.x",
    "y_name": "_labels.y",
    "date_origin": "_labels.date_origin",
    "status": "_fitted.status",
    "basis": "_fitted.basis",
    "intercept": "_fitted.intercept",
    "objective": "_fitted.objective",
    "solver": "_fitted.solver",
}
_GETTERS = {name: attrgetter(path) for name, path in ATTRIBUTES.items()}


class Model:
    """A fitted polynomial, or pieces that meet. Call it to evaluate the curve.

    If x or y was fitted as an expression of a column, such as ln(R), every method takes and gives
    the column's own units. The coefficients, residuals and noise are those of the expressions.

    Attributes
    ----------
    order : int
    lambda_ : float
    coefficients, std_errors : arrays
        Of the powers of x as given, constant first. Dates count as days since the earliest.
        Pieces have a row each, in the order of the fitted x.
    pieces : int
    knots : array
        The x of the joins, ascending, in the column's own units. One polynomial has none.
    residual_sd, r2 : float
    rows : int
        The number of points that were fitted.
    dof : float
        The effective number of weights.
    sigma : float
        The noise, stated or estimated. With `y_err` it is the factor on each error, and under
        proportional noise the share of the curve.
    noise : str
        The noise model: constant, proportional, shared or serial.
    x_range : (float, float)
        In the column's own units.
    x_transform, y_transform : str or None
        What was fitted in place of x or y, such as ln(x).
    x_name, y_name, date_origin, status, basis, intercept, objective, solver : str

    Examples
    --------
    >>> model = pf.fit([0, 1, 2, 3, 4], [3, 0, -1, 0, 3], order=2)  # 3 - 4x + x^2
    >>> model.coefficients, model.x_range
    (array([ 3., -4.,  1.]), (0.0, 4.0))
    """

    def __init__(self, source: FittedCurve | Solution, advice: Sequence[str] = ()) -> None:
        self._source, self._advice = source, advice
        self._solution = source if isinstance(source, Solution) else None
        self._labels = source.dataset.labels if isinstance(source, Solution) else source.labels

    def __getattr__(self, name: str) -> Any:
        if name not in ATTRIBUTES:
            raise AttributeError(f"a Model has no attribute {name!r}", name=name, obj=self)
        value = _GETTERS[name](self)
        value = vars(self)[name] = value.copy() if isinstance(value, np.ndarray) else value
        return value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *ATTRIBUTES})

    def __repr__(self) -> str:
        shown = "order", "lambda_", "coefficients", "std_errors", "residual_sd", "status"
        return f"Model({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def __call__(self, x: Any) -> Any:
        """The curve at x, in the shape of x. It does not check the range; `predict` does.

        Parameters
        ----------
        x : number, date or array-like

        Examples
        --------
        >>> model([0, 5]).round(9)
        array([3., 8.])
        """
        exact = self._solution.least_squares if self._solution else None
        if exact and not (self._labels.x_transform or self._labels.y_transform):
            return self._at(exact.curve, x)  # the same curve, without waiting for its coefficients
        return self._at(self._fitted.value, x)

    def predict(
        self,
        x: Any,
        level: float = 0.95,
        extrapolate: bool = False,
        *,
        replicates: int = 1,
        reading_err: float | None = None,
        derivative: bool = False,
    ) -> pd.DataFrame:
        """The curve with its confidence and prediction intervals, as `polyfit predict` gives.

        Parameters
        ----------
        x : number, date or array-like
        level : float
            The coverage of the intervals.
        extrapolate : bool
            Whether to allow x outside the fitted range.
        replicates : int
            A new reading is the mean of so many.
        reading_err : float
            The standard deviation of one new reading. By default it comes from the noise model,
            the weights' formula, or the fitted `y_err` nearby.
        derivative : bool
            Whether to give the slope and its interval, in the column `y`.

        Examples
        --------
        >>> list(model.predict([1.5], level=0.99))
        ['x', 'y', 'std_error', 'ci_low', 'ci_high', 'pi_low', 'pi_high']
        """
        values = x_of_model(x, "x", self._fitted.labels).ravel()
        reading = Reading(replicates, reading_err)
        found = own_units.predict(self._fitted, values, level, extrapolate, reading, derivative)
        return self._frame(found.complete(), x)

    def inverse(
        self,
        y: Any,
        level: float = 0.95,
        extrapolate: bool = False,
        *,
        replicates: int = 1,
        reading_err: float | None = None,
    ) -> pd.DataFrame:
        """The x for each new reading of y, with its interval.

        Parameters
        ----------
        y : number or array-like
            Each must come from exactly one x.
        level, extrapolate, replicates, reading_err
            As for `predict`.

        Examples
        --------
        >>> pf.fit([0, 1, 2], [1, 3, 5], order=1).inverse([2, 4]).x.round(9).tolist()
        [0.5, 1.5]
        """
        values = floats(y, "y").ravel()
        reading = Reading(replicates, reading_err)
        found = own_units.invert(self._fitted, values, level, extrapolate, reading)
        return self._frame(found.complete(), y)

    def derivative(self, x: Any) -> Any:
        """The slope at x, in the shape of x. For dates it is per day.

        Parameters
        ----------
        x : number, date or array-like

        Examples
        --------
        >>> model.derivative([0, 3]).round(9)
        array([-4.,  2.])
        """
        return self._at(self._fitted.slope, x)

    def integral(self, a: Any, b: Any) -> Any:
        """The area under the curve from a to b.

        Parameters
        ----------
        a, b : numbers, dates or arrays of them

        Examples
        --------
        >>> print(model.integral(0, 1).round(6))
        1.333333
        """
        start, end = self._x(a, "a"), self._x(b, "b")
        try:
            start, end = np.broadcast_arrays(start, end)
        except ValueError:
            raise KeyFault("b", f"has shape {end.shape}, and `a` has {start.shape}.") from None
        return calculus.areas(self._fitted, start.ravel(), end.ravel()).reshape(start.shape)[()]

    def roots(self) -> Floats:
        """The x within the fitted range at which the curve is 0, in ascending order.

        >>> model.roots().round(9)
        array([1., 3.])
        """
        return calculus.roots(self._fitted)

    def extremes(self) -> Floats:
        """The x of the peaks and troughs within the fitted range, in ascending order.

        >>> model.extremes().round(9)
        array([2.])
        """
        return calculus.extremes(self._fitted)

    def to_numpy(self, *, fitted_units: bool = False) -> Chebyshev:
        """The curve as a numpy.polynomial series, in the basis that loses no digits.

        Parameters
        ----------
        fitted_units : bool
            Needed under a transform: the series is then from `x_transform` to `y_transform`.

        Examples
        --------
        >>> model.to_numpy().convert(kind=np.polynomial.Polynomial).coef.round(9)
        array([ 3., -4.,  1.])
        """
        if self.pieces > 1:
            raise PolyfitError(
                f"This model has {self.pieces} pieces, and a NumPy series is one polynomial. Call "
                'the model itself, or use `coefficients` and `knots`, or `export("python")`.'
            )
        if self._fitted.is_transformed and not fitted_units:
            raise PolyfitError(
                f"This model is no polynomial of x: its polynomial gives "
                f"{self._fitted.y_scale.text} from {self._fitted.x_scale.text}. For that one, "
                "give `fitted_units=True`."
            )
        series = self._fitted.polynomial.series
        centre, half = series.space.centre, series.space.half
        return Chebyshev(series.chebyshev, domain=[centre - half, centre + half])

    @property
    def residuals(self) -> pd.DataFrame:
        """Each point's residual, as in residuals.csv. A loaded model has no points, so no rows.

        >>> model.residuals[["x", "y"]].to_numpy().tolist()[:2]
        [[0.0, 3.0], [1.0, 0.0]]
        """
        if (found := self._residuals) is None:
            return pd.DataFrame()
        return pd.DataFrame(found.table(), index=found.source.index)

    @property
    def dropped(self) -> list[int]:
        """The positions, from 0, of the points that were set aside. A loaded model has none.

        >>> y = [1.0, 3.1, 4.9, 70.0, 9.1, 10.9, 13.0, 15.1]
        >>> pf.fit(range(8), y, order=1, outliers="drop").dropped
        [3]
        """
        made = self._solution.decisions if self._solution else None
        if made is None or (source := made.given.source) is None:
            return []
        rows = made.dropped_rows
        return list((source.number(rows) if source.place == "position" else rows).tolist())

    @property
    def warnings(self) -> list[str]:
        """What `polyfit fit` would warn of. Asking checks the residuals, if that is not yet done.

        >>> pf.fit([0, 1], [2, 5], order=1).warnings[0][:37]
        'The curve passes through every point,'
        """
        if self._solution is None:
            return list(filter(None, [self._fitted.status_warning]))
        if self._solution.dataset.source is None:
            return list(self._advice)
        return [*self._advice, *self._solution.diagnostics.warnings]

    def summary(self) -> Summary:
        """The data, the equation, the quality of the fit and any warnings, as a string.

        A notebook displays it as HTML.

        >>> "y = 3 - 4*x + 1*x^2" in model.summary()
        True
        """
        told = self.warnings
        return summarised(model_summary(self._fitted, self._solution), told)

    def plot(self, figure: str = "fit") -> Figure:
        """Draw a figure, as a Matplotlib Figure to display in a notebook or to `savefig`.

        Parameters
        ----------
        figure : "fit" or "residuals"
            A loaded model has only the first, without its points.

        Examples
        --------
        >>> model.plot().savefig("fit.png")
        """
        return drawn(figures.of_model(self._fitted, self._residuals), figure)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the model for `load`, `polyfit predict` and `polyfit export`, and return the file.

        Parameters
        ----------
        path : path
            A file, or an existing folder to put model.json in.

        Examples
        --------
        >>> pf.load(model.save("parabola.json")).order
        2
        """
        target = path_of(path, "path")
        with writing("path"):
            target = target / file.NAME if target.is_dir() else target
            target.parent.mkdir(parents=True, exist_ok=True)
            write_whole(target, [file.to_json(self._saved).encode()])
        return target

    def export(
        self, to: str, *, float32: bool = False, decimal: str = "point", name: str | None = None
    ) -> str:
        """The curve as source code that needs nothing else, as `polyfit export` prints it.

        Parameters
        ----------
        to : "c", "python", "excel" or "latex"
        float32 : bool
            Single precision, for C and Python. It warns if the code then misses the tolerance.
        decimal : "point" or "comma"
            The spreadsheet's decimal mark, for Excel.
        name : str
            The function's name, for C and Python. By default it is polyfit_eval.

        Examples
        --------
        >>> "double polyfit_eval(double x)" in model.export("c")
        True
        """
        exported = export(self._saved, to, float32, decimal, name)
        for warning in filter(None, [exported.warning, exported.miss]):
            warnings.warn(warning, stacklevel=2)
        return exported.source

    @property
    def _fitted(self) -> FittedCurve:
        return self._source.model if isinstance(self._source, Solution) else self._source

    @property
    def _estimate(self) -> Estimate | FittedCurve:
        return self._solution.estimate if self._solution else self._fitted

    @property
    def _residuals(self) -> Residuals | None:
        return self._solution.residuals if self._solution else None

    @property
    def _saved(self) -> FittedCurve:
        return self._solution.saved_model if self._solution else self._fitted

    def _at(self, function: Callable[[Floats], Floats], x: Any) -> Any:
        values = self._x(x, "x")
        found = function(values.ravel())
        return found.reshape(values.shape) if values.ndim else found[0]

    def _x(self, x: Any, name: str) -> Floats:
        values = x_of_model(x, name, self._labels)
        if np.count_nonzero(np.isinf(values)):
            raise KeyFault(name, "must be finite.")
        if self._labels.x_transform:
            scale = self._fitted.x_scale
            if (bad := np.isnan(scale.fitted(values)) & ~np.isnan(values)).any():
                problem = f"{values[bad][0]:.15g} is outside the domain of {scale.text}."
                raise KeyFault(name, problem)
        return values

    def _frame(self, table: Table, given: Any) -> pd.DataFrame:
        frame = pd.DataFrame(table)
        if origin := self.date_origin:
            times = pd.Series(dates.as_times(table["x"], origin))
            frame["date"] = times.dt.tz_localize("UTC") if origin.endswith("Z") else times
        if is_pandas(given) and len(given) == len(frame):
            frame.index = given.index
        return frame
