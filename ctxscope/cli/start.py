"""This module starts the program, and turns failures of the system into exit codes."""

import gc
import sys

from ctxscope.cli import stdio
from ctxscope.model.text import printable

BAD_INPUT = 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 700_000


def main() -> None:
    stdio.prepare()
    # A log's index is many small objects with no cycles, which the collector would keep walking.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        _run_command()
    except (OSError, MemoryError, SystemExit) as error:
        if stdio.is_closed_pipe(error):
            stdio.drop_output()
            sys.exit(stdio.CLOSED_PIPE)
        if isinstance(error, SystemExit):
            raise
        cause = stdio.explain(error) if isinstance(error, OSError) else "out of memory"
        stdio.drop_output()
        sys.stderr.write(f"ctxscope: {printable(cause)}\n")
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # Spares the exit a walk through all that is about to go anyway.


def _run_command() -> None:
    # An agent runs its status line after every message, so that goes without the parser.
    if sys.argv[1:] == ["statusline"]:
        from ctxscope.cli.status_line import print_for_agent

        print_for_agent()
    else:
        from ctxscope.cli.main import cli

        # Windows does not say which arguments were quoted, so click would expand text too.
        cli(prog_name="ctxscope", windows_expand_args=False)
