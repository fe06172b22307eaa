"""Generated logs, kept between runs, with the right answers about each."""

import hashlib
import json
import sys
from pathlib import Path
from typing import NamedTuple

import biglog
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
        folder = self._folder / f"{kind}-{megabytes}-{compact_at}-{seed}"
        path = folder / f"{biglog.SESSION}.jsonl"
        facts = folder / f"{_generator_version()}.json"
        if not facts.exists():
            folder.mkdir(parents=True, exist_ok=True)
            for stale in folder.glob("*.json"):
                stale.unlink()
            size = megabytes * 10**6
            turns = biglog.write(path, size, compact_at, ledger=self._has_ledger, seed=seed)
            facts.write_text(json.dumps(turns))
        return Log(path, [Turn(*turn) for turn in json.loads(facts.read_text())], self._has_ledger)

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
    sources = [(BENCH / name).read_bytes() for name in ("biglog.py", "request_ledger.py")]
    return hashlib.sha256(b"".join([*sources, sys.version.encode()])).hexdigest()[:12]
