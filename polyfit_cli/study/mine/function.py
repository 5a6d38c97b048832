"""Load and call a user's solver. This is the only place where polyfit runs a user's code."""

import contextlib
import inspect
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.errors import KeyFault, quoted, suggest


class UserFunction:
    """A function (X, y, lam), with its first fault kept as a message so that the run can go on."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise KeyFault("mine", f"must be a function (X, y, lam), not {quoted(function)}.")
        self.function = function
        self.fault: str | None = None
        code = getattr(inspect.unwrap(function), "__code__", None)
        self._file = code.co_filename if code else ""
        self._defined = f"`{getattr(function, '__name__', 'the function')}`"
        if code:
            self._defined = f"{self._file}, line {code.co_firstlineno}: {self._defined}"
        try:
            inspect.signature(function).bind("X", "y", "lam")
        except (TypeError, ValueError):
            problem = f"{self._defined} must take three arguments: (X, y, lam)."
            raise KeyFault("mine", problem) from None

    def __call__(self, x: Floats, y: Floats, lam: float) -> Floats | None:
        if self.fault:
            return None
        try:
            with contextlib.redirect_stdout(sys.stderr):  # stdout is for results
                answer = self.function(x, y, lam)
        except (Exception, SystemExit) as error:
            self.fault = _explain(error, self._file)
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
    names = _import(Path(file))
    if not callable(function := names.get(name)):
        own = [k for k, v in names.items() if getattr(v, "__module__", "") == names["__name__"]]
        hint = suggest(name, own) if own else "It defines none."
        raise KeyFault("mine", f"{file} has no function `{name}`. {hint}")
    return UserFunction(function)


def _import(path: Path) -> dict[str, Any]:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise KeyFault("mine", f"cannot read {path}: {error.strerror}.") from None
    module = sys.modules["polyfit_mine"] = types.ModuleType("polyfit_mine")
    module.__file__ = str(path)
    sys.path.append(str(path.parent.absolute()))  # for the modules beside it
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise KeyFault("mine", _explain(error, str(path))) from None
    return vars(module)


def _explain(error: BaseException, file: str) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line, text = (own[-1].lineno, own[-1].line) if own else (None, None)
    message = str(error)
    if isinstance(error, SyntaxError) and not own:
        line, text, message = error.lineno, error.text, error.msg
    place = f"{file}, line {line}, `{(text or '').strip()[:200]}`" if line else file
    return f"{place}: {type(error).__name__}: {' '.join(message.split())[:300]}"
