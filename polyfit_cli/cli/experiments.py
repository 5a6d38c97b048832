"""polyfit run, sweep-lambda and compare-solvers"""

from typing import Any

import click

from polyfit_cli.cli.options import complete_key, leading_file, run_options
lazy from polyfit_cli.cli.session import run_spec
lazy from polyfit_cli.spec import bundled, entries, loader
lazy from polyfit_cli.spec.spec import Spec
lazy from polyfit_cli.study.mine.function import from_target

_words = click.argument(
    "words",
    metavar="[SPEC] [KEY=VALUE]...",
    nargs=-1,
    type=click.Path(readable=False),
    shell_complete=complete_key,
)


@click.command()
@click.argument("spec", type=click.Path(readable=False))
@click.argument("overrides", metavar="[KEY=VALUE]...", nargs=-1, shell_complete=complete_key)
@run_options
def run(spec: str, overrides: tuple[str, ...], **options: Any) -> None:
    """Run the experiment in a YAML spec.

    \b
    Example:
      polyfit run configs/overfit.yaml order=1,3,9 sigma=0.2
    """
    run_spec(loader.load([*entries.from_file(spec), *entries.from_overrides(overrides)]), **options)


@click.command()
@_words
@run_options
def sweep_lambda(words: tuple[str, ...], **options: Any) -> None:
    """Run a spec over a grid of lambdas.

    Without SPEC it runs the bundled lambda.yaml. A SPEC with one lambda gets that file's grid.

    \b
    Example:
      polyfit sweep-lambda order=15 sample_size=20
    """
    run_spec(_sweeping("lambda", "lambda.yaml", words), **options)


@click.command()
@_words
@click.option(
    "--mine",
    metavar="FILE.py:FUNCTION",
    type=click.Path(readable=False),
    help="Check your own function (X, y, lam) -> weights; exit 1 unless it is optimal.",
)
@run_options
def compare_solvers(words: tuple[str, ...], mine: str | None, **options: Any) -> None:
    """Run a spec with every solver, and measure each against the optimum.

    Without SPEC it runs the bundled solvers.yaml. A SPEC with one solver gets that file's list.

    \b
    Example:
      polyfit compare-solvers order=1
      polyfit compare-solvers --mine my_solver.py:ridge
    """
    spec = _sweeping("solver", "solvers.yaml", words)
    run_spec(spec, mine=None if mine is None else from_target(mine), **options)


def _sweeping(key: str, config: str, words: tuple[str, ...]) -> Spec:
    """The user's spec, with the bundled config's values on the axis `key` unless it has several."""
    standard = entries.from_file(bundled.FOLDER / config)
    path, overrides = leading_file(words)
    if path is None:
        return loader.load([*standard, *entries.from_overrides(overrides)])
    given = entries.from_file(path)
    own = loader.load(entry for entry in given if entry.key == key)
    supplied = [entry for entry in standard if entry.key == key and len(own[key]) == 1]
    return loader.load([*given, *supplied, *entries.from_overrides(overrides)])
