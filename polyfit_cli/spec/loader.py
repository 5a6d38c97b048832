"""Validate entries, fill in the defaults and check that the keys make sense together."""

import os
import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

from polyfit_cli import limits
from polyfit_cli.errors import Invalid, KeyFault, suggest
from polyfit_cli.fitting.criteria.criterion import Situation
from polyfit_cli.spec import pieces
from polyfit_cli.spec.document import normal_key
from polyfit_cli.spec.entries import PATHS, Entry
from polyfit_cli.spec.solver import SETTINGS, with_setting
from polyfit_cli.spec.spec import KEYS, Spec, attribute

# What other tools and textbooks call a key, and their switches that are a key's value here.
ALIASES = {
    **dict.fromkeys(("degree", "deg", "m"), "order"),
    **dict.fromkeys(("alpha", "lam"), "lambda"),
    "n": "sample_size",
}
SWITCHES = {"robust": ("objective", "robust"), "through_origin": ("intercept", "none")}


def load(entries: Iterable[Entry], *, in_memory: bool = False) -> Spec:
    """Later entries override earlier ones, and `solver.KEY` entries apply last.

    `in_memory` says that the caller has the points, which then count as a file's do.
    """
    given: dict[str, Any] = {}
    origins: dict[str, str] = {}
    sha256 = None
    for entry in sorted(entries, key=lambda entry: entry.key.startswith("solver.")):
        try:
            name, value = _read(entry, given)
        except Invalid as error:
            key = entry.key[:60] if entry.source else attribute(entry.key[:60])
            raise KeyFault(key, str(error), entry.origin(error.line)) from None
        given[name], origins[name] = value, entry.origin()
        sha256 = entry.sha256 if name == "data" else sha256
    given = {name: value for name, value in given.items() if value is not None}

    several = {name: given[name] for name in ("data", "y") if isinstance(given.get(name), tuple)}
    given |= {name: values[0] for name, values in several.items()}

    measured = in_memory or "data" in given
    for name in given:
        if measured and KEYS[name].only == "drawn":
            problem = "is for drawn data, and cannot go with `data`. Remove it."
            raise KeyFault(name, problem, origins[name])
        if not measured and KEYS[name].only == "file":
            raise KeyFault(name, "needs `data`, a file to fit. Remove it.", origins[name])
    resolved = {**_defaults("file" if measured else "drawn"), **given}
    resolved |= pieces.settled(resolved, given)
    pieces.check(resolved, _defaults("file"), origins)
    if not measured and "order" not in given and resolved["intercept"] == "none":
        resolved["order"] = resolved["order"][1:]
    if resolved["select"] == "auto" and (
        not measured or {"validation_data", "holdout"} & set(given)
    ):
        resolved["select"] = "validation"
    elif resolved["select"] == "auto" and any(resolved["lambda"]):
        resolved["select"] = "loo" if resolved["objective"] == ("least-squares",) else "kfold"
    resolved["name"] = resolved["name"] or Path(given.get("data", "run")).stem.strip("-") or "stdin"
    keys = {attribute(name): value for name, value in resolved.items()}
    spec = Spec(**keys, measured=measured, several=several, origins=origins, earlier_sha256=sha256)
    with spec.blamed():
        check(spec)
    return spec


def _read(entry: Entry, given: dict[str, Any]) -> tuple[str, Any]:
    if entry.key.startswith("solver."):
        solvers = given.get("solver") or _defaults("drawn")["solver"]
        return "solver", with_setting(
            solvers, normal_key(entry.key.removeprefix("solver.")), entry.value
        )
    if entry.key in SETTINGS:
        example = f"`solver: {{name: gd, {entry.key}: ...}}` or `solver.{entry.key}=...`"
        raise Invalid(f"is a solver's setting. Write {example}.")
    if entry.key not in KEYS:
        raise Invalid(f"is not a key. {_instead(entry)}")
    key = KEYS[entry.key]
    if entry.key == "noise" and str(entry.value).startswith(tuple("0123456789.[")):
        raise Invalid("is a kind of noise, such as `constant`. Its size is `sigma`.")
    if entry.value is None:
        if entry.source and key.default is not None:
            raise Invalid("has no value. Give one, or remove the key.")
        return entry.key, None
    try:
        value = key.kind.read(entry.value)
    except Invalid:
        _refuse_grid_call(entry)
        raise
    if value == () and entry.key in ("data", "y"):
        raise Invalid("is an empty list.")
    if entry.key in PATHS:
        absolute = partial(_absolute, entry.folder)
        value = tuple(map(absolute, value)) if isinstance(value, tuple) else absolute(value)
    return entry.key, value


def _instead(entry: Entry) -> str:
    """What to write for an unknown key, in the syntax of the place that gave it."""
    if entry.key in SWITCHES:
        form = "{}: {}" if entry.line else "{}={}" if entry.source else '{}="{}"'
        return f"Write `{form.format(*SWITCHES[entry.key])}`."
    names = KEYS if entry.source else map(attribute, KEYS)
    return suggest(ALIASES.get(entry.key, entry.key), names)


def _refuse_grid_call(entry: Entry) -> None:
    """A grid written as NumPy's call, which in an override has been split at its commas."""
    parts = entry.value if isinstance(entry.value, list) else [entry.value]
    text = ",".join(part for part in parts if isinstance(part, str))
    if call := re.search(r"(logspace|linspace)\(([^()]{1,60})\)", text):
        grid = f"{{{call[1]}: [{', '.join(part.strip() for part in call[2].split(','))}]}}"
        raise Invalid(f'a grid is written `{grid}`, or in a shell `"{entry.key}={grid}"`.')


def _absolute(folder: Path, path: str) -> str:
    if path == "-":
        return path
    return os.path.abspath(folder / os.path.expanduser(path))  # noqa: PTH100, PTH111


@cache
def _defaults(source: str) -> dict[str, Any]:
    defaults: dict[str, Any] = {}
    for name, key in KEYS.items():
        written = key.file_default if source == "file" else key.default
        empty = () if "anyOf" in key.kind.schema else None
        defaults[name] = empty if written is None else key.kind.read(written)
    return defaults


def check(spec: Spec) -> None:
    options = spec.options
    options.check()
    if spec.y_err is not None and spec.sigma:
        problem = "cannot go with `y_err`, which gives each point its own. Remove one."
        raise KeyFault("sigma", problem)
    if spec.y_err is not None and spec.weights is not None:
        raise KeyFault("weights", "cannot go with `y_err`, which weights the points. Remove one.")
    if spec.x_err is not None and spec.weights is not None and not spec.sigma:
        problem = "is weighed against the error in y, and `weights` are only relative."
        raise KeyFault("x_err", f"{problem} Give `y_err`, or `sigma` too.")
    if spec.measured and 0 in spec.sigma:
        raise KeyFault("sigma", "must be above 0 on a file. Leave it out to have it estimated.")
    if spec.scale_errors and spec.y_err is None:
        raise KeyFault("scale_errors", "needs `y_err`, the errors to rescale.")
    if spec.holdout and spec.validation_data:
        raise KeyFault("holdout", "cannot go with `validation_data`, which is held out already.")
    if spec.measured and spec.repeats > 1 and not spec.resamples:
        problem = (
            "on a file it needs `holdout` or `sample_size`, or every repeat would be the same."
        )
        raise KeyFault("repeats", problem)
    if "-" in (spec.validation_data, spec.test_data):
        raise KeyFault(
            "test_data" if spec.test_data == "-" else "validation_data",
            "must be a file, not stdin.",
        )
    rows = min(spec.sample_size, default=limits.POINTS)
    options.criterion.check(Situation(rows, spec.sigma, spec.holdouts, spec.lambda_, spec.folds))
    if spec.fits > limits.FITS:
        counts = {"repeats": spec.repeats} | {name: len(spec[name]) for name in spec.axes}
        problem = f"the run has {spec.fits:,} fits, above the limit of {limits.FITS:,}."
        raise KeyFault(max(counts, key=counts.__getitem__), problem)
