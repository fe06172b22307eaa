"""Generated logs, kept between runs, with the right answers about each."""

import hashlib
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import biglog
import other_logs
from biglog import Turn
from timing import BENCH, Home


class Log(NamedTuple):
    path: Path
    turns: list[Turn]
    has_ledger: bool


class Logs:
    def __init__(self, folder: Path, has_ledger: bool) -> None:
        self._folder = folder
        self._has_ledger = has_ledger

    def get(self, megabytes: int, compact_at: int = biglog.COMPACT_AT, seed: int = 1) -> Log:
        kind = "ledger" if self._has_ledger else "plain"
        write = partial(
            biglog.write,
            size=megabytes * 10**6,
            compact_at=compact_at,
            ledger=self._has_ledger,
            seed=seed,
        )
        return self._kept(f"{kind}-{megabytes}-{compact_at}-{seed}", write)

    def _kept(self, name: str, write: Callable[[Path], list[Turn]]) -> Log:
        folder = self._folder / name
        path = folder / f"{biglog.SESSION}.jsonl"
        facts = folder / f"{_generator_version()}.json"
        if not facts.exists():
            folder.mkdir(parents=True, exist_ok=True)
            for stale in folder.glob("*.json"):
                stale.unlink()
            facts.write_text(json.dumps(write(path)))
        return Log(path, [Turn(*turn) for turn in json.loads(facts.read_text())], self._has_ledger)

    def of_agent(self, agent: str, megabytes: int) -> Log:
        write = partial(other_logs.write, agent=agent, size=megabytes * 10**6)
        return self._kept(f"{agent}-{megabytes}", write)._replace(has_ledger=False)

    def of_calls(self, calls: int) -> Log:
        return self._kept(f"calls-{calls}", partial(biglog.write_calls, calls=calls))

    def small(self) -> Log:
        """About 1.4 MB, since a log goes on until its window is nearly full."""
        return self.get(1)

    def unrelated(self) -> Log:
        return self.get(1, seed=2)


class GrowingLog:
    """A copy where the agent would keep it, with its last turns held back."""

    def __init__(self, whole: Log, home: Home, held_back: int) -> None:
        path = home.path / ".claude/projects/-srv-app" / whole.path.name
        path.parent.mkdir(parents=True)
        self._whole = whole
        self.log = whole._replace(path=path, turns=[])
        self.grow(len(whole.turns) - held_back)

    def grow(self, turns: int = 1) -> Log:
        self.log = self.log._replace(turns=self._whole.turns[: len(self.log.turns) + turns])
        with self._whole.path.open("rb") as source, self.log.path.open("ab") as out:
            source.seek(out.tell())
            out.write(source.read(self.log.turns[-1].end - out.tell()))
        return self.log


def _generator_version() -> str:
    names = ("biglog.py", "other_logs.py", "request_ledger.py")
    sources = [(BENCH / name).read_bytes() for name in names]
    return hashlib.sha256(b"".join([*sources, sys.version.encode()])).hexdigest()[:12]
