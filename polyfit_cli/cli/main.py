"""The `polyfit` command, and the one place where errors become exit statuses."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from polyfit_cli import PolyfitError, __version__, interrupts
from polyfit_cli.cli import experiments, runs
from polyfit_cli.cli.explore import explore
from polyfit_cli.cli.export import export
from polyfit_cli.cli.fit import fit
from polyfit_cli.cli.grade import grade
from polyfit_cli.cli.init import init
from polyfit_cli.cli.messages import complain, discard_output, reader_may_leave
from polyfit_cli.cli.predict import predict
from polyfit_cli.cli.schema import schema

BAD_INPUT, INTERRUPTED = 2, 130


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for name in ("stdout", "stderr"):
            if getattr(sys, name) is None:  # it was closed, so nobody is reading
                setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # from --help or --version
            _cannot_write(error)
            sys.exit(BAD_INPUT)

    def invoke(self, ctx: click.Context) -> None:
        # Imports make many objects and no garbage, and looking for it takes a tenth of a short run.
        gc.set_threshold(400_000)
        # Taking the libraries apart at exit would add a fifth, and the system frees them anyway.
        atexit.unregister(gc.freeze)
        atexit.register(gc.freeze)
        # Fits use one BLAS thread, and idle ones would spin on the core that reads and sorts.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # any name can be printed in any locale
                stream.reconfigure(errors="backslashreplace")
        try:
            with interrupts.never_lost(), reader_may_leave():
                super().invoke(ctx)
            return
        except PolyfitError as error:
            complain("Error", str(error))
        except MemoryError:
            complain("Error", "the run does not fit in memory. Use fewer repeats, points or cells.")
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except OSError as error:
            _cannot_write(error)
        ctx.exit(BAD_INPUT)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Refuse an option that is given twice, of which click would keep only the last."""
        name, command, words = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            own = command.context_class(command, ctx, name, **command.context_settings)
            given = command.make_parser(own).parse_args(list(words))[2]
            for option in command.params:
                once = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
                if once and given.count(option) > 1:
                    raise PolyfitError(f"{option.opts[-1]} is given twice, and takes one value.")
        return name, command, words

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _cannot_write(error: OSError) -> None:
    discard_output(sys.stdout)
    complain("Error", f"cannot write {error.filename or 'the output'}: {error.strerror}.")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="polyfit")
def main() -> None:
    """Polynomial regression: study overfitting and solvers, or fit your own data.

    \b
    Examples:
      polyfit init && polyfit run configs/overfit.yaml
      polyfit fit data.csv && polyfit predict results/latest 2.5
    """


for command in (
    experiments.run,
    experiments.sweep_lambda,
    experiments.compare_solvers,
    grade,
    explore,
    fit,
    predict,
    export,
    runs.report,
    runs.list_runs,
    init,
    schema,
):
    command.short_help = command.get_short_help_str(limit=200)  # wrapped, where click would cut it
    main.add_command(command)
