"""Load and call a user's solver. This is the only place where polyfit runs a user's code."""

import annotationlib
import contextlib
import inspect
import sys
import traceback
import types
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.errors import KeyFault, quoted, suggest
from polyfit_cli.wording import first_few


class UserFunction:
    """A function (X, y, lam), with its first fault kept as a message so that the run can go on."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise KeyFault("mine", f"must be a function (X, y, lam), not {quoted(function)}.")
        self.function = function
        self.fault: str | None = None
        self.excuse: str | None = None  # the problems that it missed, but is not failed for
        code = getattr(inspect.unwrap(function), "__code__", None)
        self._file = code.co_filename if code else ""
        self._defined = f"`{getattr(function, '__name__', 'the function')}`"
        if code:
            self._defined = f"{self._file}, line {code.co_firstlineno}: {self._defined}"
        if not _accepts_three(function):
            raise KeyFault("mine", f"{self._defined} must take three arguments: (X, y, lam).")

    def __call__(self, x: Floats, y: Floats, lam: float) -> Floats | None:
        if self.fault:
            return None
        try:
            with contextlib.redirect_stdout(sys.stderr):  # stdout is for results
                answer = self.function(x, y, lam)
        except (Exception, SystemExit) as error:
            self.fault = explain(error, self._file)
            return None
        got = "None" if answer is None else f"a {type(answer).__name__}"
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if answer is not None and not np.iscomplexobj(answer):
                weights = np.asarray(answer, dtype=np.float64)
                if weights.size == x.shape[1] and weights.squeeze().ndim < 2:
                    return weights.ravel()
                got = f"shape {weights.shape}"
        self.fault = (
            f"{self._defined} returned {got}; it must return shape ({x.shape[1]},), one weight "
            f"for each column of X."
        )
        return None


def from_target(target: str) -> UserFunction:
    """The function that FILE.py:FUNCTION names."""
    file, _, name = target.rpartition(":")
    if not file or not name.isidentifier():
        problem = f"write FILE.py:FUNCTION, as in solver.py:ridge, not {quoted(target)}."
        raise KeyFault("mine", problem)
    return from_file(Path(file), name)


def from_file(file: Path, name: str | None) -> UserFunction:
    """The function of this name, or with no name the file's main one of three arguments."""
    names = _import(file)
    own = {
        key: value
        for key, value in names.items()
        if callable(value) and getattr(value, "__module__", "") == names["__name__"]
    }
    name = name or _only_solver(file, own)
    if not callable(function := names.get(name)):
        hint = suggest(name, own) if own else "It defines none."
        raise KeyFault("mine", f"{file} has no function `{name}`. {hint}")
    return UserFunction(function)


def _only_solver(file: Path, own: dict[str, Any]) -> str:
    # A function with several names counts once.
    functions = {id(value): name for name, value in own.items() if not inspect.isclass(value)}
    possible = [name for name in functions.values() if _accepts_three(own[name])]
    found = [name for name in possible if _has_three(own[name])] or possible
    mains = [name for name in found if {id(own[other]) for other in found} <= _used_by(name, own)]
    if len(mains) == 1:
        return mains[0]
    if found:
        problem = f"has several functions of three arguments: {first_few(found)}. Use --function."
    else:
        defined = first_few(list(functions.values())) or "none"
        problem = f"has no function of three arguments (X, y, lam). It defines {defined}."
    raise KeyFault("mine", f"{file} {problem}")


def _used_by(name: str, own: dict[str, Any]) -> set[int]:
    """The ids of this function and of the file's others that it names, directly or through them."""
    used, waiting = set(), [own[name]]
    while waiting:
        item = waiting.pop()
        if isinstance(item, types.CodeType):  # its constants hold its inner functions' code
            waiting += [own[word] for word in item.co_names if word in own]
            waiting += item.co_consts
        elif callable(item) and id(item) not in used:
            used.add(id(item))
            waiting.append(getattr(inspect.unwrap(item), "__code__", None))
    return used


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """Its annotations are left as text: a function runs even if they name what does not exist."""
    return inspect.signature(function, annotation_format=annotationlib.Format.STRING)


def _accepts_three(function: Callable[..., Any]) -> bool:
    try:
        _signature(function).bind("X", "y", "lam")
    except TypeError, ValueError:
        return False
    return True


def _has_three(function: Callable[..., Any]) -> bool:
    """Three in all, or three without defaults: not a helper such as cg(A, b, tol=0, steps=9)."""
    parameters = _signature(function).parameters.values()
    positional = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return 3 in (len(positional), sum(p.default is p.empty for p in positional))


def _import(path: Path) -> dict[str, Any]:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise KeyFault("mine", f"cannot read {path}: {error.strerror}.") from None
    spec = ModuleSpec("polyfit_mine", SourceFileLoader("polyfit_mine", str(path)))
    module = sys.modules[spec.name] = module_from_spec(spec)
    module.__file__ = str(path)
    sys.path.append(str(path.parent.absolute()))  # for the modules beside it
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise KeyFault("mine", explain(error, str(path))) from None
    return vars(module)


def explain(error: BaseException, file: str) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line, text = (own[-1].lineno, own[-1].line) if own else (None, None)
    message = str(error)
    if isinstance(error, SyntaxError) and not own:
        line, text, message = error.lineno, error.text, error.msg
    place = f"{file}, line {line}, `{(text or '').strip()[:200]}`" if line else file
    return f"{place}: {type(error).__name__}: {' '.join(message.split())[:300]}"
