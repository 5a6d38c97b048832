"""Run a spec from Python."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from polyfit_cli.api.arguments import is_path
from polyfit_cli.api.results import Results
from polyfit_cli.errors import KeyFault
from polyfit_cli.spec import entries, loader
from polyfit_cli.study.mine.function import UserFunction
from polyfit_cli.study.parallel.workers import engage
from polyfit_cli.study.pipeline import execute, prepare, prepare_groups, prepare_pieces
lazy from polyfit_cli.api.batch import models_of
lazy from polyfit_cli.api.pieces import PiecesResults
lazy from polyfit_cli.study.pieces import run_pieces


def run(
    spec: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    *,
    mine: Callable[..., Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **keys: Any,
) -> Any:
    """Run an experiment, as `polyfit run` does, but write nothing.

    Parameters
    ----------
    spec : path or dict, optional
        A YAML spec, or its keys.
    mine : function (X, y, lam) -> weights, optional
        Your own solver. It becomes the solver `mine`, and is judged against the optimum.
    jobs : int, optional
        Local workers. By default, a long run uses every core.
    scheduler : str, optional
        The address of a Dask scheduler to send the work to.
    **keys
        Keys that override the spec's. `lambda_` is `lambda`, and `data` may be a DataFrame.

    Returns
    -------
    Results
        Or Models, for a spec with groups.

    Examples
    --------
    >>> results = pf.run(order=[1, 3, 9], sample_size=12, repeats=20)
    >>> results.metrics.order.tolist()
    [1, 3, 9]
    """
    if isinstance(spec, str | os.PathLike):
        given = entries.from_file(spec)
    elif spec is None or isinstance(spec, Mapping):
        given = entries.from_mapping(spec or {})
    else:
        raise KeyFault("spec", f"must be a path or a dict, not a {type(spec).__name__}.")
    given += entries.from_mapping(keys)
    data = next((entry.value for entry in reversed(given) if entry.key == "data"), None)
    frame = None if data is None or is_path(data) else data
    others = (entry for entry in given if frame is None or entry.key != "data")
    loaded, groups = prepare_groups(loader.load(others, in_memory=frame is not None), frame)
    if groups and mine is None:
        return models_of(loaded, groups, jobs, scheduler)
    if loaded.pieces_key and mine is None:
        return PiecesResults(run_pieces(loaded, prepare_pieces(loaded, frame)))
    job = prepare(loaded, frame)
    if mine is not None:
        job = job.with_mine(UserFunction(mine))
    with engage(job, jobs, scheduler) as workers:
        return Results(execute(job, workers))
