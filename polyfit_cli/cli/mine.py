"""Load the function that --mine names. This is the only place where polyfit runs a user's code."""

import contextlib
import inspect
import sys
import traceback
import types
from pathlib import Path
from typing import Any

import numpy as np

from polyfit_cli.core.arrays import Floats
from polyfit_cli.errors import PolyfitError, quoted, suggest


class Mine:
    """The user's function, with its first fault kept as a message so that the run can go on."""

    def __init__(self, target: str) -> None:
        file, _, self.name = target.rpartition(":")
        if not file or not self.name.isidentifier():
            raise PolyfitError(
                f"--mine: write FILE.py:FUNCTION, as in solver.py:ridge, not {quoted(target)}."
            )
        self.path = Path(file)
        self.fault: str | None = None
        names = self._import()
        if not callable(function := names.get(self.name)):
            own = [
                name
                for name, value in names.items()
                if getattr(value, "__module__", "") == names["__name__"]
            ]
            hint = suggest(self.name, own) if own else "It defines none."
            raise PolyfitError(f"--mine: {self.path} has no function `{self.name}`. {hint}")
        self.function = function
        try:
            inspect.signature(function).bind("X", "y", "lam")
        except (TypeError, ValueError):
            raise PolyfitError(
                f"--mine: {self._defined()} must take three arguments: (X, y, lam)."
            ) from None

    def __call__(self, x: Floats, y: Floats, lam: float) -> Floats | None:
        if self.fault:
            return None
        try:
            with contextlib.redirect_stdout(sys.stderr):  # stdout is for results
                answer = self.function(x, y, lam)
        except (Exception, SystemExit) as error:
            self.fault = self._explain(error)
            return None
        got = "None" if answer is None else f"a {type(answer).__name__}"
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if answer is not None and not np.iscomplexobj(answer):
                weights = np.asarray(answer, dtype=np.float64)
                if weights.size == x.shape[1] and weights.squeeze().ndim < 2:
                    return weights.ravel()
                got = f"shape {weights.shape}"
        self.fault = (
            f"{self._defined()} returned {got}; it must return shape ({x.shape[1]},), one weight "
            f"for each column of X."
        )
        return None

    def _import(self) -> dict[str, Any]:
        try:
            source = self.path.read_bytes()
        except OSError as error:
            raise PolyfitError(f"--mine: cannot read {self.path}: {error.strerror}.") from None
        module = sys.modules["polyfit_mine"] = types.ModuleType("polyfit_mine")
        module.__file__ = str(self.path)
        sys.path.append(str(self.path.parent.absolute()))  # for the modules beside it
        try:
            with contextlib.redirect_stdout(sys.stderr):
                exec(compile(source, self.path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise PolyfitError(f"--mine: {self._explain(error)}") from None
        return vars(module)

    def _defined(self) -> str:
        code = getattr(self.function, "__code__", None)
        line = (
            f", line {code.co_firstlineno}" if code and code.co_filename == str(self.path) else ""
        )
        return f"{self.path}{line}: `{self.name}`"

    def _explain(self, error: BaseException) -> str:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(self.path)]
        line, text = (own[-1].lineno, own[-1].line) if own else (None, None)
        message = str(error)
        if isinstance(error, SyntaxError) and not own:
            line, text, message = error.lineno, error.text, error.msg
        place = f"{self.path}, line {line}, `{(text or '').strip()[:200]}`" if line else self.path
        return f"{place}: {type(error).__name__}: {' '.join(message.split())[:300]}"
