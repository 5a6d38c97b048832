"""Information criteria, which weigh a fit's residual against its size.

n is the number of points, and dof the effective number of weights.
"""

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.core.ridge.estimate import spare
from polyfit_cli.fitting.criteria.criterion import Criterion
from polyfit_cli.fitting.objectives.robust import RobustFits
from polyfit_cli.fitting.scores import Scores


def description_length(
    rss: Floats, dof: Floats, null_rss: Floats, n: int, constant: bool
) -> Floats:
    """After gMDL (Hansen and Yu, "Model selection and the principle of MDL", 2001).

    The null model, with residual sum of squares `null_rss`, is the constant, or else zero.
    A fit that explains no more than noise would (F <= 1) is ruled out.
    """
    m = dof - constant
    s = rss / spare(n - dof)
    f = (null_rss - rss) / (m * s)
    size = np.where(f > 1, m / 2 * np.log(f) + np.log(n) / 2, np.nan)
    score: Floats = (n - constant) / 2 * np.log(s) + np.where(m > 1e-9, size, 0.0)
    return score


def mdl(scores: Scores) -> Floats:
    if isinstance(scores.fits, RobustFits):
        null_rss = scores.fits.null_rss
    else:
        null_rss = np.maximum(scores.null_rss, scores.rounding_rss)
    return description_length(
        _rss(scores), scores.optimum.dof, null_rss, scores.rows, scores.has_constant
    )


def bic(scores: Scores) -> Floats:
    """Schwarz's criterion (1978): n ln(RSS/n) + k ln n, where k counts the weights and sigma."""
    score: Floats = _misfit(scores) + (scores.optimum.dof + 1) * np.log(scores.rows)
    return score


def aicc(scores: Scores) -> Floats:
    """Akaike's criterion, corrected for small samples (Hurvich and Tsai, 1989)."""
    k = scores.optimum.dof + 1
    return _misfit(scores) + 2 * k + 2 * k * (k + 1) / spare(scores.rows - k - 1)


def _misfit(scores: Scores) -> Floats:
    n = scores.rows
    interpolates = np.isnan(spare(n - scores.optimum.dof))
    return np.where(interpolates, np.nan, n * np.log(_rss(scores) / n))


def _rss(scores: Scores) -> Floats:
    """The outliers that a robust fit ignores would swamp its plain sum of squares."""
    return scores.fits.effective_rss if isinstance(scores.fits, RobustFits) else scores.floored_rss


MDL = Criterion(
    "mdl",
    "mdl",
    "Description length, where it selects. Lower is better.",
    "the shortest description length (mdl)",
    mdl,
)
AICC = Criterion(
    "aicc",
    "aicc",
    "Corrected Akaike criterion, counting dof + 1 parameters. On a file, or where it selects.",
    "the lowest AICc",
    aicc,
    always_reported=True,
)
BIC = Criterion(
    "bic",
    "bic",
    "Bayesian information criterion, in the same way.",
    "the lowest BIC",
    bic,
    always_reported=True,
)
