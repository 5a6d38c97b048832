"""polyfit as a scikit-learn regressor. It needs the extra `sklearn`."""

from typing import Any, Self

import numpy as np

from polyfit_cli.api.fit import fit
from polyfit_cli.core.arrays import Floats
from polyfit_cli.errors import KeyFault

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "PolynomialRegressor needs scikit-learn 1.10 or later: pip install scikit-learn"
    ) from error


class PolynomialRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A polynomial in one feature, for pipelines and grid searches.

    Parameters
    ----------
    order : int, or a list of them, optional
        The degree. Given several or none, polyfit chooses.
    lambda_ : float, or a list of them
        The ridge penalty, which is scikit-learn's `alpha`.
    basis, intercept, objective, select, noise, outliers : str
        The spec keys of those names.

    Attributes
    ----------
    model_ : Model
        The fit, with its intervals, summary and figures.
    order_ : int
    intercept_ : float
    coef_ : array
        The coefficients of x, x^2 and so on.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> X = np.linspace(0, 1, 20)[:, None]
    >>> search = GridSearchCV(PolynomialRegressor(), {"order": [0, 1, 2]})
    >>> search.fit(X, 1 + X[:, 0] ** 2).best_params_
    {'order': 2}
    """

    def __init__(
        self,
        order: Any = None,
        *,
        lambda_: Any = 0.0,
        basis: str = "scaled",
        intercept: str = "free",
        objective: str = "least-squares",
        select: str = "auto",
        noise: str = "auto",
        outliers: str = "auto",
    ) -> None:
        self.order = order
        self.lambda_ = lambda_
        self.basis = basis
        self.intercept = intercept
        self.objective = objective
        self.select = select
        self.noise = noise
        self.outliers = outliers

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the polynomial.

        Parameters
        ----------
        X : array-like of shape (points, 1)
        y : array-like of shape (points,)
        sample_weight : array-like of shape (points,), optional
            Relative weights on the squared residuals. A point of weight 0 is left out.

        Examples
        --------
        >>> PolynomialRegressor(order=1).fit([[0], [1], [2]], [1, 3, 5]).coef_
        array([2.])
        """
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        x, keys = self._feature(X), self.get_params()
        if sample_weight is not None:
            weights = _weights(sample_weight, len(y))
            x, y, weights = x[weights > 0], y[weights > 0], weights[weights > 0]
            keys.update(y_err=weights**-0.5, scale_errors=True)
        self.model_ = fit(x, y, **keys)
        self.order_ = self.model_.order
        self.intercept_, self.coef_ = (
            float(self.model_.coefficients[0]),
            self.model_.coefficients[1:],
        )
        return self

    def predict(self, X: Any) -> Floats:
        """The curve at each row of X, within the fitted range or not.

        Parameters
        ----------
        X : array-like of shape (points, 1)

        Examples
        --------
        >>> PolynomialRegressor(order=1).fit([[0], [1], [2]], [1, 3, 5]).predict([[10]])
        array([21.])
        """
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return np.asarray(self.model_(self._feature(X)))

    def __sklearn_is_fitted__(self) -> bool:
        """By default any name that ends in _ would count, and `lambda_` does."""
        return hasattr(self, "model_")

    def _feature(self, X: Floats) -> Floats:
        if X.shape[1] != 1:
            raise KeyFault("X", f"has {X.shape[1]} features, and a polynomial takes one.")
        return X[:, 0]


def _weights(given: Any, rows: int) -> Floats:
    weights = np.full(rows, given, np.float64) if np.isscalar(given) else np.asarray(given, float)
    if weights.shape != (rows,):
        raise KeyFault("sample_weight", f"has shape {weights.shape}, and there are {rows} points.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise KeyFault(
            "sample_weight", "each weight must be finite and not negative, and not all zero."
        )
    return weights
