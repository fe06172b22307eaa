"""Writes a large Claude Code log, for timing only: its usage figures are invented.

The agent reads slices of the running Python's standard library, and compacts as the window fills.
"""

import argparse
import json
import random
import sysconfig
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from request_ledger import MODEL, Json, RequestLedger

SESSION = "11111111-2222-4333-8444-555555555555"
RULE = "never edit the lock file"
BASELINE = 25_000
SUMMARY_TOKENS = 4000
COMPACT_AT = 167_000
TURNS_TO_A_PROMPT = 12
_SMALL_CALL_TOKENS = 105


class Turn(NamedTuple):
    end: int
    """The size of the log once this turn is written."""
    tokens: int


class AnyWriter(Protocol):
    def user(self, content: str) -> None: ...

    def compact(self, turns: int, tokens: int) -> None: ...

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int: ...


class Writer:
    def __init__(self, out: IO[bytes], ledger: RequestLedger | None) -> None:
        self._out = out
        self._ledger = ledger
        self._parent: str | None = None
        self._records = 0

    def user(self, content: str | list[Json], **fields: Any) -> None:
        self._add("user", message={"role": "user", "content": content}, **fields)
        if self._ledger:
            self._ledger.hear(content)

    def reply(self, turn: int, tokens: int, blocks: list[Json]) -> None:
        fields = {"requestId": f"req_{turn:024d}"}
        if self._ledger:
            fields["requestRef"] = f"request-{turn}"
            for record in self._ledger.exchange(fields["requestRef"], blocks):
                self._line({**record, "sessionId": SESSION})
        usage = {
            "input_tokens": 3, "cache_creation_input_tokens": 997,
            "cache_read_input_tokens": tokens - 1000, "output_tokens": 80,
        }  # fmt: skip
        for block in blocks:
            message = {
                "id": f"msg_{turn:024d}", "type": "message", "role": "assistant", "model": MODEL,
                "content": [block], "stop_reason": "tool_use", "usage": usage,
            }  # fmt: skip
            self._add("assistant", message=message, **fields)

    def compact(self, turns: int, tokens: int) -> None:
        self._add(
            "system",
            subtype="compact_boundary",
            parentUuid=None,
            logicalParentUuid=self._parent,
            compactMetadata={"trigger": "auto", "preTokens": tokens},
        )
        if self._ledger:
            self._ledger.forget()
        self.user(f"Summary of the first {turns} calls. " * 300, isCompactSummary=True)

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int:
        """Write a call and its result, and return the tokens that they add."""
        text = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, first))
        file = f"/srv/app/{name}"
        call = f"toolu_{turn:024d}"
        arguments = {"file_path": file, "offset": first}
        blocks: list[Json] = [
            {"type": "text", "text": f"Next I will read {name} from line {first}."},
            {"type": "tool_use", "id": call, "name": "Read", "input": arguments},
        ]
        self.reply(turn, tokens, blocks)
        self.user(
            [{"tool_use_id": call, "type": "tool_result", "content": text}],
            toolUseResult={"type": "text", "file": {"filePath": file, "content": "\n".join(lines)}},
        )
        return 150 + len(text) * 10 // 22

    def _add(self, kind: str, **fields: Any) -> None:
        self._records += 1
        own = str(uuid.uuid5(uuid.NAMESPACE_OID, str(self._records)))
        time = datetime(2026, 6, 1) + timedelta(seconds=2 * self._records)
        self._line({
            "parentUuid": self._parent, "isSidechain": False, "userType": "external",
            "cwd": "/srv/app", "sessionId": SESSION, "version": "2.1.165", "gitBranch": "main",
            "type": kind, "uuid": own, "timestamp": f"{time.isoformat()}.000Z", **fields,
        })  # fmt: skip
        self._parent = own

    def _line(self, record: Json) -> None:
        line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
        self._out.write(f"{line}\n".encode())


def write(
    path: Path, size: int, compact_at: int = COMPACT_AT, *, ledger: bool = False, seed: int = 1
) -> list[Turn]:
    with path.open("wb") as out:
        return play(Writer(out, RequestLedger() if ledger else None), out, size, compact_at, seed)


def write_calls(path: Path, calls: int) -> list[Turn]:
    """Write one prompt, and then this many small calls."""
    turns: list[Turn] = []
    tokens = BASELINE
    with path.open("wb") as out:
        writer = Writer(out, None)
        writer.user(f"Review every module, and {RULE}.")
        for turn in range(1, calls + 1):
            writer.read(turn, tokens, f"module_{turn}.py", 1, [f"size = {turn}"])
            turns.append(Turn(out.tell(), tokens))
            tokens += _SMALL_CALL_TOKENS
    return turns


def play(
    writer: AnyWriter, out: IO[bytes], size: int, compact_at: int = COMPACT_AT, seed: int = 1
) -> list[Turn]:
    """Write at least `size` bytes, and end on a nearly full window."""
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    sources = {file.name: file.read_text("utf-8").splitlines() for file in library}
    names = list(sources)
    chance = random.Random(seed)
    tokens = BASELINE
    turns: list[Turn] = []
    while out.tell() < size or tokens < 0.9 * compact_at:
        if tokens > compact_at:
            writer.compact(len(turns), tokens)
            tokens = BASELINE + SUMMARY_TOKENS
        if len(turns) % TURNS_TO_A_PROMPT == 0:
            writer.user(f"Step {len(turns)}: review the next modules, and {RULE}.")
        name = chance.choice(names)
        first = chance.randrange(len(sources[name]) + 1)
        lines = sources[name][first : first + chance.randrange(5, 220)]
        added = writer.read(len(turns) + 1, tokens, name, first + 1, lines)
        turns.append(Turn(out.tell(), tokens))
        tokens += added
    return turns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float)
    parser.add_argument("file", type=Path)
    parser.add_argument("compact_at", type=int, nargs="?", default=COMPACT_AT, help="in tokens")
    parser.add_argument("--ledger", action="store_true", help="record each request too")
    given = parser.parse_args()
    turns = write(given.file, int(given.megabytes * 1e6), given.compact_at, ledger=given.ledger)
    print(len(turns), "turns")


if __name__ == "__main__":
    main()
