"""Times ctxscope beside its peers, and prints a Markdown table. Needs Python 3.12 and npm.

Exits with 1 if a command failed or gave a wrong answer. A missed target is only reported.
"""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from logs import Logs
from programs import CCUSAGE_VERSION, RIVAL, RIVAL_VERSION, Programs
from rows import ROWS, Bench, Row
from timing import ENOUGH_SECONDS, MOST_RUNS, RowError


def arguments() -> argparse.Namespace:
    names = [row.name for row in ROWS]
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Example: make bench ARGS='--only small statusline --runs 1'"
    )
    parser.add_argument(
        "--work", type=Path, metavar="DIR", help="keep programs and logs (2.5 GB) here for reuse"
    )
    parser.add_argument(
        "--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names)
    )
    parser.add_argument(
        "--runs",
        type=int,
        choices=range(1, 51),
        metavar="N",
        help=f"runs of each command; by default {MOST_RUNS}, or as many as take {ENOUGH_SECONDS} s",
    )
    parser.add_argument(
        "--real-logs",
        type=Path,
        metavar="HOME",
        help="time `cost`, and `show` on the largest, with the real logs in this home folder",
    )
    return parser.parse_args()


def hardware() -> str:
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}."
    )


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def report(row: Row, bench: Bench) -> bool:
    """Print the row, and return whether it could be measured."""
    try:
        ours, peer, ratio, target, is_met = row.measure(bench)
    except (RowError, json.JSONDecodeError, LookupError) as error:
        print_cells(row.job, "", "", "", "", "**failed**")
        print(f"{row.name}: {type(error).__name__}: {error}", file=sys.stderr)
        return False
    print_cells(row.job, ours, peer, f"{ratio:.2f} x", target, "met" if is_met else "**missed**")
    return True


def main() -> int:
    given = arguments()
    with tempfile.TemporaryDirectory() as temporary:
        work = (given.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        programs = Programs(work)
        programs.install()
        print(hardware())
        print(f"The rival is {RIVAL} {RIVAL_VERSION}; ccusage {CCUSAGE_VERSION} runs natively.")
        print("Wall time and peak memory are medians of n runs.\n")
        print_cells("Job", "ctxscope", "Peer", "Ratio", "Target", "Result")
        print_cells(*["---"] * 6)
        measured = [
            report(
                row,
                Bench(programs, Logs(work / "logs", row.has_ledger), given.runs, given.real_logs),
            )
            for row in ROWS
            if row.name in given.only and (given.real_logs or not row.needs_real_logs)
        ]
    return 0 if all(measured) else 1


if __name__ == "__main__":
    sys.exit(main())
