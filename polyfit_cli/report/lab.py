"""Several runs as one HTML report."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from polyfit_cli import latest
from polyfit_cli.errors import PolyfitError
from polyfit_cli.report import html
from polyfit_cli.report.blocks import Block, Listing, Picture, Section, Verbatim, shortened
from polyfit_cli.report.formats import metric
from polyfit_cli.report.runs import Run, read_run
from polyfit_cli.spec import entries
from polyfit_cli.spec.stored import record_beside

RESULTS = ("train_rmse", "validation_rmse", "test_rmse", "true_rmse", "residual_sd")
LONGEST = 40  # characters of a value in the table; each run's own settings have all of it


def matching(given: Sequence[Path]) -> list[Path]:
    """Each folder once."""
    # Windows leaves wildcards to the program.
    matches = [sorted(glob.glob(str(path))) or [str(path)] for path in given]  # noqa: PTH207
    folders = [latest.resolved(found) for match in matches for found in match]
    folders = [folder for folder in folders if folder.name != latest.NOTE]
    return list({folder.resolve(): folder for folder in folders}.values())


def holds_grades(folder: Path) -> bool:
    """An interrupted `grade` leaves only a run.json, in which a fit would have its name."""
    record = record_beside(folder / "run.json")
    return bool(record) and "name" not in record and record["folder"].endswith("_grades")


def page(folders: Sequence[Path]) -> str:
    runs = [_complete(folder) for folder in folders]
    titles = [f"{k}. {run.name}" for k, run in enumerate(runs, 1)]
    keys = [_keys(folder) for folder in folders]
    results = [_results(folder, run) for folder, run in zip(folders, runs, strict=True)]
    tables = [
        _differences(titles, keys, "The keys in which the runs differ"),
        _differences(titles, results, "The results of each run's saved model, where they differ"),
    ]
    articles = [_article(folder) for folder in folders]
    return html.lab_page(
        [table for table in tables if table], list(zip(titles, articles, strict=True))
    )


def _complete(folder: Path) -> Run:
    if not folder.is_dir():
        raise PolyfitError(f"{folder} is not a results folder. `polyfit list` finds them.")
    if not (folder / "run.json").exists() and any(folder.glob("*/run.json")):
        example = f"`polyfit report {folder / '*'}`"
        raise PolyfitError(f"{folder} holds runs. Name those to join, as in {example}.")
    run = read_run(folder)
    if run.status == "damaged":
        raise _damaged(folder, "its run.json cannot be read")
    if run.status != "complete":
        raise PolyfitError(f"{folder}: the run is {run.status}, not complete. Run it again.")
    return run


def _damaged(folder: Path, problem: str) -> PolyfitError:
    return PolyfitError(f"{folder} is damaged, or is not the folder of a fit: {problem}.")


def _keys(folder: Path) -> dict[str, str]:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
        return (
            ", ".join(map(shown, value))
            if isinstance(value, list)
            else str(value).removesuffix(".0")
        )

    keys = {entry.key: shown(entry.value) for entry in entries.from_file(folder / "spec.yaml")}
    return {
        key: Path(value).name if key in entries.PATHS else value
        for key, value in keys.items()
        if key not in ("name", "expect")
    }


def _results(folder: Path, run: Run) -> dict[str, str]:
    row = record_beside(folder / "run.json").get("metrics")
    row = row if isinstance(row, dict) else {}
    values = {
        "order": run.order,
        "lambda": run.lambda_,
        **{k: row.get(k) for k in ("status", *RESULTS)},
    }
    values["checks"] = {True: "passed", False: "FAILED", None: None}[run.passed]
    return {name: metric(name, value) for name, value in values.items() if value is not None}


def _differences(titles: list[str], runs: list[dict[str, str]], caption: str) -> Listing | None:
    names = list(dict.fromkeys(name for run in runs for name in run))
    names = [name for name in names if len({run.get(name) for run in runs}) > 1]
    rows = [
        [title, *(shortened(run.get(name, ""), LONGEST) for name in names)]
        for title, run in zip(titles, runs, strict=True)
    ]
    return Listing(["run", *names], rows, caption=caption) if names else None


def _article(folder: Path) -> str:
    try:
        if (folder / "report.html").exists() or "name" in record_beside(folder / "run.json"):
            article = html.article_of((folder / "report.html").read_text(encoding="utf-8"))
        else:  # a run from before there was a report.html
            blocks: list[Block] = [Verbatim((folder / "report.md").read_text(encoding="utf-8"))]
            blocks += [
                Picture(file.name, file.read_bytes()) for file in sorted(folder.glob("*.png"))
            ]
            article = html.article([Section("Report", blocks)])
    except OSError as error:
        raise _damaged(folder, f"cannot read {Path(error.filename).name}") from None
    except UnicodeError:
        article = None
    if article is None:
        raise _damaged(folder, "its report is cut short or has been edited")
    return article
