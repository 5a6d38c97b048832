"""Validate entries, fill in the defaults and check that the keys make sense together."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from polyfit_cli import limits
from polyfit_cli.errors import suggest
from polyfit_cli.spec.document import Invalid, normal_key
from polyfit_cli.spec.entries import Entry
from polyfit_cli.spec.model import FILE_ORDER, KEYS, Spec, attribute, fault
from polyfit_cli.spec.solver import SETTINGS, with_setting


def load(entries: Iterable[Entry]) -> Spec:
    """Later entries override earlier ones, and `solver.KEY` entries apply last."""
    given: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for entry in sorted(entries, key=lambda entry: entry.key.startswith("solver.")):
        try:
            name, value = _read(entry, given)
        except Invalid as error:
            raise fault(entry.origin(error.line), entry.key[:60], str(error)) from None
        given[name], origins[name] = value, entry.origin()
    given = {name: value for name, value in given.items() if value is not None}

    source = "file" if "data" in given else "drawn"
    for name in given:
        if KEYS[name].only not in (None, source):
            problem = (
                "is for drawn data, and cannot go with `data`."
                if source == "file"
                else "needs `data`, a file to fit."
            )
            raise fault(origins[name], name, f"{problem} Remove it.")
    resolved = {**_defaults(source), **given}
    if source == "drawn" and "order" not in given:
        resolved["order"] = _orders(resolved["intercept"], resolved["order"][-1])
    if resolved["select"] == "auto":
        on_file = "loo" if any(resolved["lambda"]) else "mdl"
        resolved["select"] = on_file if source == "file" else "validation"
    resolved["name"] = resolved["name"] or Path(given.get("data", "run")).stem.strip("-") or "stdin"
    return _checked(
        Spec(**{attribute(name): value for name, value in resolved.items()}, origins=origins)
    )


def for_rows(spec: Spec, rows: int, rank: int) -> Spec:
    """Complete a file's spec, given its rows and the weights that its x can determine."""
    through_origin = spec.intercept == "none"
    supported = rank - 1 + through_origin
    if rank == 0:
        raise spec.fault("intercept", "every x is 0, so no curve through the origin can be fitted.")
    if spec.order and max(spec.order) > supported and 0 in spec.lambda_:
        raise spec.fault(
            "order",
            f"{rank} distinct {'non-zero ' * through_origin}x support order {supported} at "
            f"most, not {max(spec.order)}. Lower the order, or set lambda above 0.",
        )
    order = spec.order or _orders(spec.intercept, min(FILE_ORDER, rows // 2, supported))
    return _checked(replace(spec, order=order, sample_size=(rows,)))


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
        alias = {"degree": "order", "alpha": "lambda", "noise": "sigma", "n": "sample_size"}
        raise Invalid(f"is not a key. {suggest(alias.get(entry.key, entry.key), KEYS)}")
    key = KEYS[entry.key]
    if entry.value is None:
        if entry.source and key.default is not None:
            raise Invalid("has no value. Give one, or remove the key.")
        return entry.key, None
    value = key.kind.read(entry.value)
    if entry.key == "data" and value != "-":
        value = os.path.abspath(entry.folder / os.path.expanduser(value))  # noqa: PTH100, PTH111
    return entry.key, value


@cache
def _defaults(source: str) -> dict[str, Any]:
    defaults: dict[str, Any] = {}
    for name, key in KEYS.items():
        written = key.file_default if source == "file" else key.default
        empty = () if "anyOf" in key.kind.schema else None
        defaults[name] = empty if written is None else key.kind.read(written)
    return defaults


def _orders(intercept: str, highest: int) -> tuple[int, ...]:
    lowest = int(intercept == "none")
    orders: tuple[int, ...] = KEYS["order"].kind.read(f"{lowest}..{max(lowest, highest)}")
    return orders


def _checked(spec: Spec) -> Spec:
    if spec.intercept == "none" and 0 in spec.order:
        raise spec.fault("order", "order 0 has no weights with `intercept: none`. Start at 1.")
    if spec.from_file and spec.select == "validation":
        raise spec.fault("select", "a file has no validation set. Use `loo`, `kfold` or `mdl`.")
    if spec.y_err is not None and spec.sigma:
        raise spec.fault(
            "sigma", "cannot go with `y_err`, which gives each point its own. Remove one."
        )
    if spec.from_file and 0 in spec.sigma:
        raise spec.fault("sigma", "must be above 0 on a file. Leave it out to have it estimated.")
    if spec.select == "evidence" and not any(spec.lambda_):
        raise spec.fault(
            "select", "evidence needs a prior, and lambda 0 is none. Set `lambda` above 0."
        )
    if spec.select == "evidence" and 0 in spec.sigma:
        raise spec.fault("select", "evidence needs noise. Set `sigma` above 0.")
    if spec.scale_errors and spec.y_err is None:
        raise spec.fault("scale_errors", "needs `y_err`, the column of errors to rescale.")
    if spec.select == "kfold" and spec.folds > (rows := min(spec.sample_size, default=spec.folds)):
        raise spec.fault("folds", f"{spec.folds} folds need as many points, and there are {rows}.")
    if spec.fits > limits.FITS:
        largest = max(
            ("repeats", "lambda", "sigma", "sample_size"),
            key=lambda k: spec.repeats if k == "repeats" else len(spec[k]),
        )
        raise spec.fault(
            largest, f"the run has {spec.fits:,} fits, above the limit of {limits.FITS:,}."
        )
    return spec
