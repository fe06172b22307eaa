"""This module reads a Gemini CLI session: an edit log, or an older client's single JSON file."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path

from ctxscope.agents.base import AutomaticCompaction, Log, SessionInfo, SubagentLog, subagent_file
from ctxscope.agents.gemini_cli import compaction, settings
from ctxscope.agents.gemini_cli.labels import GeminiLabels
from ctxscope.agents.gemini_cli.log import entries, locations
from ctxscope.agents.gemini_cli.log.entries import LoggedMessage
from ctxscope.agents.gemini_cli.log.history import Exchange, History
from ctxscope.agents.jsonl import JsonLines, unknown_records, whole_json
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Missing
from ctxscope.model.segment import BlockType, Message, Step
from ctxscope.model.session import Progress, no_progress
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity, Turn
from ctxscope.wire.json_values import Json, as_object, as_text, as_time, as_usage_count
from ctxscope.workspace.paths import ProjectPaths
from ctxscope.workspace.tree import Tree

_NO_HEAD = Message(role="system", segments=())
_WORKSPACE = re.compile(r"^- \*\*Workspace Directories:\*\*\n  - (.+)", re.MULTILINE)


class GeminiLog(Log):
    may_outgrow_threshold = True  # One prompt with a long loop of calls is never compressed.

    def __init__(self, path: Path, progress: Progress) -> None:
        self._path = path
        self._progress = progress
        self._file = JsonLines(path)
        self._history = History()
        self._scan()

    def refresh(self) -> bool:
        if not self._file.changed():
            return False
        if self._is_one_object or not self._file.only_grew():
            self._file = JsonLines(self._path)
            self._history = History()
        self._scan()
        return True

    def _scan(self) -> None:
        for _, record in self._file.scan(self._progress):
            self._history.add(record)
        whole = None if self._history.info else whole_json(self._path)
        self._is_one_object = whole is not None
        if whole:
            self._history = History()
            self._history.add(whole)
        self._exchanges = self._history.exchanges
        self.turns = [_turn(exchange) for exchange in self._exchanges]
        self._cwd = locations.project_root(self._path) or self._workspace()
        self.paths = ProjectPaths(self._cwd)

    def _workspace(self) -> str | None:
        """A log that was moved still names its directory, in the first message."""
        first = self._exchanges[0].sent[:1] if self._exchanges else []
        named = _WORKSPACE.search(first[0].text) if first else None
        return well_formed(named[1]) if named else None

    @property
    def warnings(self) -> list[str]:
        warnings = [] if self._is_one_object else self._file.warnings
        return warnings + unknown_records(self._path.name, self._history.unknown)

    @property
    def unknown_records(self) -> Mapping[str, int]:
        return self._history.unknown

    def info(self) -> SessionInfo:
        info = self._history.info
        return SessionInfo(
            id=one_line(as_text(info.get("sessionId")) or self._path.stem),
            title=one_line(as_text(info.get("summary"))) or None,
            cwd=self._cwd,
            started=as_time(info.get("startTime")),
            updated=as_time(info.get("lastUpdated")),
        )

    def subagents(self) -> list[SubagentLog]:
        return [
            subagent_file(path, one_line(path.stem), partial(GeminiLog, path, no_progress))
            for path in locations.subagents(self._path, self.info().id)
        ]

    def step(self, turn: int) -> Step:
        exchange = self._exchanges[turn - 1]
        if exchange.parent and _only_grew(exchange.parent, exchange):
            added = exchange.entries[exchange.parent.length : exchange.length]
            return Step(head=_NO_HEAD, dropped=0, messages=self._messages(added))
        return Step(head=_NO_HEAD, dropped=None, messages=self._messages(exchange.sent))

    def request(self, turn: int) -> Json:
        return {"contents": entries.contents(self._exchanges[turn - 1].sent)}

    def missing(self, turn: int) -> Sequence[Missing]:
        return Missing.SYSTEM_PROMPT, Missing.TOOLS

    def activity(self, turn: int) -> Activity:
        exchange = self._exchanges[turn - 1]
        new = list(takewhile(lambda entry: entry.role != "model", reversed(exchange.sent)))
        asked = self._messages([entry for entry in new if not entry.answers_calls][:1])
        typed = [s.text for message in asked for s in message.segments if s.typed]
        reply = self._messages([exchange.reply._replace(results=())])
        made = [
            s.call for m in reply for s in m.segments if s.call and s.block_type is BlockType.CALL
        ]
        return Activity(
            prompt=typed[0] if typed else None,
            calls=tuple(made),
            text=well_formed(exchange.reply.text.strip()),
        )

    def window(self, turn: int, model: str) -> Window:
        return settings.window(model)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return compaction.threshold(window, self._settings)

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        """Nobody types a command between a call and the model's next request."""
        parents = (e.parent for e in self._exchanges if e.parent and e.compacted)
        sizes = ((p.number, self.turns[p.number - 1].reported) for p in parents if p.reply.calls)
        return [AutomaticCompaction(turn, size) for turn, size in sizes if size]

    @property
    def ends_on_compaction(self) -> bool:
        return self._history.entries_after_compaction is not None

    def messages_after_compaction(self) -> Sequence[Message]:
        return self._messages(self._history.entries_after_compaction or [])

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        exchange = self._exchanges[turn - 1]
        later = exchange.entries[exchange.length + 1 :]
        return self._messages([exchange.reply, *takewhile(lambda e: e.answers_calls, later)])

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        return compaction.compaction_plan(parts, reply_and_results)

    def _messages(self, sent: Sequence[LoggedMessage]) -> tuple[Message, ...]:
        return entries.messages(sent, GeminiLabels(self.paths, self._cwd, self._history.calls))

    @cached_property
    def _settings(self) -> settings.Settings:
        is_usable = self._cwd and Path(self._cwd).is_absolute() and "\0" not in self._cwd
        directory = Path(str(self._cwd)) if is_usable else None
        return settings.Settings(Tree(directory or locations.home()), directory)


def _only_grew(parent: Exchange, exchange: Exchange) -> bool:
    """Say whether the parent's messages stand as they were, with nothing merged into the last."""
    if parent.entries is not exchange.entries or not 0 < parent.length < exchange.length:
        return False
    last, reply = parent.entries[parent.length - 1 : parent.length + 1]
    ends_with_input = bool(last.parts) and (last.role == "user" or bool(last.results))
    return ends_with_input and reply.role == "model" and bool(reply.parts)


def _turn(exchange: Exchange) -> Turn:
    """`input` includes `cached`. `output` leaves out `thoughts`, which are billed as output."""
    tokens = as_object(exchange.metadata.get("tokens"))
    size = as_usage_count(tokens.get("input")) or None
    output = as_usage_count(tokens.get("output")) + as_usage_count(tokens.get("thoughts"))
    return Turn(
        turn=exchange.number,
        parent=exchange.parent.number if exchange.parent else None,
        time=as_time(exchange.metadata.get("timestamp")),
        model=one_line(as_text(exchange.metadata.get("model"))) or "unknown",
        reported=size,
        cache_read=min(as_usage_count(tokens.get("cached")), size) if size else None,
        cache_write=0 if size else None,
        output=output if size else None,
        compacted=exchange.compacted,
    )
