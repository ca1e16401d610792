"""The `ecosim` command."""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import ecosim
from ecosim._base.errors import shortened
from ecosim.cli.analysis import export, plot, report
from ecosim.cli.calibrate import calibrate
from ecosim.cli.describe import describe
from ecosim.cli.doctor import doctor
from ecosim.cli.examples import demo, thesis
from ecosim.cli.highlights import highlights
from ecosim.cli.info import info, recover
from ecosim.cli.render import render
from ecosim.cli.run import run, scenario
from ecosim.cli.sweep import sweep

_BAD_INPUT = 2
_LONGEST_MESSAGE = 4000  # those of the operating system echo a whole path, however long

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    run,
    sweep,
    calibrate,
    info,
    recover,
    plot,
    report,
    export,
    render,
    highlights,
    scenario,
    describe,
    thesis,
    doctor,
    demo,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ecosim {ecosim.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Individual-based ecosystem simulation."""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input gets one message and the exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding == "ascii":
        sys.stdout.reconfigure(encoding="utf-8")  # users' names are printed, and TOML is UTF-8 anyway
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="ecosim")
        except (ecosim.Error, OSError, MemoryError) as error:
            print(f"error: {shortened(str(error), _LONGEST_MESSAGE) or 'out of memory'}", file=sys.stderr)
            sys.exit(_BAD_INPUT)
