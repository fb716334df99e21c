"""The command line: the only code that prints and exits."""

import gc
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from causalshift.cli.console import tell
from causalshift.cli.interrupts import INTERRUPTED, prompt_interrupts
from causalshift.errors import InputError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:  # our own process: importing and compiling make many lasting objects
        gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with prompt_interrupts():
            status = _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        status = INTERRUPTED
    if status == INTERRUPTED:
        tell("Interrupted.")
    sys.exit(status)


def _run(arguments: Sequence[str]) -> int:
    from typer import TyperException

    from causalshift.cli.app import app

    try:
        return app(arguments or ["--help"], prog_name="causalshift", standalone_mode=False) or 0
    except InputError as error:
        tell(f"Error: {error}")
        return 2
    except TyperException as error:
        tell(f"Error: {error.format_message().rstrip('.')}. See --help.".replace("?.", "?"))
        return 2
    except MemoryError:
        tell("Error: out of memory. Use fewer rows, variables or jobs.")
        return 1
    except OSError as error:  # a full disk, or a cluster that was lost
        tell(f"Error: {error}")
        return 1
