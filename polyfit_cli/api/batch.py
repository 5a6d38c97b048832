"""Fit groups from Python."""

import warnings

from polyfit_cli.api.models import Models
from polyfit_cli.data.groups import Groups
from polyfit_cli.report import groups as wording
from polyfit_cli.spec.spec import Spec
from polyfit_cli.study.groups import fit_groups
from polyfit_cli.study.parallel.workers import engage
lazy from polyfit_cli.api.pieces import PiecesModels


def models_of(
    spec: Spec, groups: Groups, jobs: int | None = None, scheduler: str | None = None
) -> Models:
    with engage(None, jobs, scheduler) as workers:
        batch = fit_groups(spec, groups, workers)
    for warning in (*wording.warnings(batch), *wording.failures(batch)):
        warnings.warn(warning, stacklevel=3)
    if spec.pieces_key:
        return PiecesModels(batch)
    return Models(batch)
