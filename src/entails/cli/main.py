"""The entails command. This is the only place that exits."""

import atexit
import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

import entails
from entails.cli import audit, files, mcp, serve, texts
from entails.cli.output import say
from entails.cli.pipes import forgiving
from entails.core.errors import EntailsError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    *(texts.judge, texts.check, audit.audit, files.predict, files.evaluate, files.train),
    *(texts.features, texts.index, files.reproduce, serve.serve, mcp.mcp),
):
    app.command()(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"entails {entails.__version__}")
        raise typer.Exit


@app.callback()
def _entails(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Does this text entail that statement, how sure are we, and where is the evidence?"""


def main() -> None:
    # The products here are small, and a second BLAS thread only spins. --threads must hold, too.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Loading the lexicons makes many objects and no garbage.
    atexit.register(gc.freeze)  # Nor is there any worth a search on the way out.
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr, by_line=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        try:
            app(texts.shield_dashes(sys.argv[1:]), prog_name="entails")
        finally:
            sys.stdout.flush()
    except (SystemExit, KeyboardInterrupt):
        raise
    except (EntailsError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        say("Error: there is not enough memory for this input.")
        sys.exit(2)
    except BaseException:  # A fault of ours. Exit 1 would read as "a claim is not supported".
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
