"""Times commands in a throw-away home, and takes medians."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
MOST_RUNS = 5
ENOUGH_SECONDS = 8


class RowError(Exception):
    """A command failed or gave a wrong answer, so its time means nothing."""


class Timing(NamedTuple):
    seconds: float
    mebibytes: float
    output: str
    runs: int = 1

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB (n={self.runs})"


class Home(NamedTuple):
    path: Path

    def run(self, *command: str | Path, stdin: str = "", cwd: Path | None = None) -> Timing:
        environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.path),
            "CTXSCOPE_CACHE_DIR": str(self.path / "cache"),
            "CTXSCOPE_MANAGED_DIR": str(self.path / "managed"),
        }
        done = subprocess.run(
            [sys.executable, "-I", "-S", BENCH / "stopwatch.py", *command],
            cwd=cwd or self.path,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise RowError(f"{' '.join(map(str, command))} failed\n{done.stderr}")
        seconds, mebibytes = map(float, done.stderr.splitlines()[-1].split())
        return Timing(seconds, mebibytes, done.stdout)


@contextmanager
def new_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        yield Home(Path(folder))


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise RowError(f"{what}: {found!r}, not {wanted!r}")


def medians(runs: int | None, *trials: Callable[[], Timing]) -> list[Timing]:
    """Trials take turns, so that a busy moment hits all alike. By default slow ones stop early."""
    taken: list[list[Timing]] = [[] for _ in trials]
    for _ in range(runs or MOST_RUNS):
        for trial, timings in zip(trials, taken, strict=True):
            if runs or sum(timing.seconds for timing in timings) < ENOUGH_SECONDS:
                timings.append(trial())
    return [
        Timing(
            median(timing.seconds for timing in timings),
            median(timing.mebibytes for timing in timings),
            timings[-1].output,
            len(timings),
        )
        for timings in taken
    ]
