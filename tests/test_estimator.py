"""The scikit-learn regressor."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import polyfit_cli as pf
from polyfit_cli.estimator import PolynomialRegressor

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


class OfFirstFeature(PolynomialRegressor):
    """The checks make data of several features, so this fits the first and ignores the others."""

    def _feature(self, X):
        return X[:, 0]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags


def not_applicable(estimator):
    if estimator.order is None:
        reason = "weights are relative, so a repeated point is more evidence for an order"
        return {"check_sample_weight_equivalence_on_dense_data": reason}
    return {}


@parametrize_with_checks(
    [OfFirstFeature(), OfFirstFeature(order=2, lambda_=0.1)], expected_failed_checks=not_applicable
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_is_ridge_on_polynomial_features():
    random = np.random.default_rng(0)
    x, y, weights = random.uniform(-1, 2, (30, 1)), random.normal(size=30), random.uniform(size=30)
    ours = PolynomialRegressor(3, lambda_=0.5, basis="monomial").fit(x, y, weights)
    theirs = Ridge(0.5).fit(PolynomialFeatures(3, include_bias=False).fit_transform(x), y, weights)
    assert [ours.intercept_, *ours.coef_] == pytest.approx([theirs.intercept_, *theirs.coef_])


def test_a_grid_search_over_a_pipeline():
    x = np.linspace(1990, 2020, 40)[:, None]
    y = (x[:, 0] - 2000) ** 3 + np.random.default_rng(1).normal(size=40)
    grid = {"polynomialregressor__order": [1, 2, 3], "polynomialregressor__lambda_": [0, 10]}
    pipeline = make_pipeline(StandardScaler(), PolynomialRegressor())
    search = GridSearchCV(pipeline, grid, cv=KFold(shuffle=True, random_state=0)).fit(x, y)
    assert list(search.best_params_.values()) == [0, 3]


def test_a_second_feature_is_refused():
    with pytest.raises(pf.PolyfitError, match="2 features"):
        PolynomialRegressor().fit(np.ones((5, 2)), np.ones(5))
