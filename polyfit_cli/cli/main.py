"""The `polyfit` command, and the one place where errors become exit statuses."""

import errno
import io
import os
import sys
from typing import Any

import click

from polyfit_cli import PolyfitError, __version__
from polyfit_cli.cli import experiments
from polyfit_cli.cli.export import export
from polyfit_cli.cli.fit import fit
from polyfit_cli.cli.init import init
from polyfit_cli.cli.messages import complain
from polyfit_cli.cli.predict import predict

BAD_INPUT, INTERRUPTED = 2, 130


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # any name can be printed in any locale
                stream.reconfigure(errors="backslashreplace")
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except PolyfitError as error:
            complain("Error", str(error))
        except MemoryError:
            complain("Error", "the run does not fit in memory. Use fewer repeats, points or cells.")
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except OSError as error:
            # Whatever is left in the buffer would fail again, noisily, as Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            if error.errno == errno.EPIPE:  # the reader, such as `head`, has seen enough
                ctx.exit(0)
            complain("Error", f"cannot write {error.filename or 'the output'}: {error.strerror}.")
        ctx.exit(BAD_INPUT)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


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
    fit,
    predict,
    export,
    init,
):
    main.add_command(command)
