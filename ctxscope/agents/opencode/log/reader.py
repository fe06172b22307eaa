"""This module presents one session of opencode's database as a log."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path

from ctxscope.agents.base import AutomaticCompaction, Log, LogAddress, SessionInfo, SubagentLog
from ctxscope.agents.jsonl import unknown_records
from ctxscope.agents.opencode import bodies, compaction, facts, locations
from ctxscope.agents.opencode.entries import Entry, Input, Model
from ctxscope.agents.opencode.labels import Labels
from ctxscope.agents.opencode.log import generation_1, generation_2, tables
from ctxscope.agents.opencode.log.history import Exchange
from ctxscope.agents.opencode.settings import Settings
from ctxscope.agents.versions import numbers, plain_version
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Missing
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Step
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity, Turn
from ctxscope.model.usage import FIVE_MINUTES, Prices, Usage
from ctxscope.wire.json_values import Json
from ctxscope.workspace.paths import ProjectPaths, is_local
from ctxscope.workspace.tree import Tree

_NO_HEAD = Message(role="system", segments=())
_UNTITLED = ("New session - ", "Child session - ")


class OpencodeLog(Log):
    def __init__(self, address: LogAddress) -> None:
        self._path = address.path
        stored = tables.stored_session(address)
        self._others = stored.others
        self._load(stored)

    def _load(self, stored: tables.StoredSession) -> None:
        self._session, self._stamps = stored.session, stored.stamps
        cwd, is_subagent = _directory(stored.session), bool(stored.session.parent)
        self.paths = ProjectPaths(cwd)
        self._labels = Labels(self.paths, cwd, lambda: self._settings.servers, is_subagent)
        older = generation_1.Replay(stored, self._labels).run()
        newer = generation_2.Replay(stored, self._labels).run()
        self._histories = {1: older, 2: newer}
        merged = heapq.merge(older.exchanges, newer.exchanges, key=lambda exchange: exchange.time)
        self._exchanges = list(merged)
        self._numbers = {exchange: number for number, exchange in enumerate(self._exchanges, 1)}
        if newer.exchanges and (number := self._numbers[newer.exchanges[0]]) > 1:
            newer.exchanges[0].parent = self._exchanges[number - 2]
        self._models = {each.reply.model.name: each.reply.model for each in self._exchanges}
        self.turns = list(map(self._turn, self._exchanges))

    def refresh(self) -> bool:
        """A database that cannot be read just now is tried again the next time."""
        try:
            if tables.stamps(self._path, self._session.id) == self._stamps:
                return False
            self._load(tables.stored_session(LogAddress(self._path, self._session.id)))
        except CtxscopeError:
            return False
        return True

    def _turn(self, exchange: Exchange) -> Turn:
        usage = exchange.reply.usage
        return Turn(
            turn=self._numbers[exchange],
            parent=self._numbers[exchange.parent] if exchange.parent else None,
            time=_time(exchange.time),
            model=exchange.reply.model.name,
            reported=usage.input if usage else None,
            cache_read=usage.cache_read if usage else None,
            cache_write=usage.cache_write if usage else None,
            output=usage.output if usage else None,
            compacted=exchange.compacted,
            is_cached_unasked=exchange.reply.model.provider == "openai",
        )

    @property
    def warnings(self) -> list[str]:
        name = f"{self._path.name}#{one_line(self._session.id)}"
        warnings = unknown_records(name, Counter(self.unknown_records))
        if damaged := sum(history.damaged for history in self._histories.values()):
            warnings.append(f"{name}: passed over rows that cannot be read: {damaged:,}")
        if self._others:
            warnings.append(
                f"{name} is the latest of {self._others + 1:,} sessions in the database; "
                "add #ID to its path for another"
            )
        return warnings

    @property
    def unknown_records(self) -> Mapping[str, int]:
        return self._histories[1].unknown + self._histories[2].unknown

    def info(self) -> SessionInfo:
        session = self._session
        return SessionInfo(
            id=one_line(session.id),
            title=None if session.title.startswith(_UNTITLED) else one_line(session.title) or None,
            cwd=_directory(session) or None,
            started=_time(session.created),
            updated=_time(session.updated),
        )

    def client_version(self, turn: int) -> str | None:
        """A session names only the version that began it, even after an upgrade."""
        generation = self._exchanges[turn - 1].view.generation
        is_upgraded = generation > 1 and numbers(self._session.version)[:1] == (1,)
        return None if is_upgraded else plain_version(self._session.version)

    def subagents(self) -> list[SubagentLog]:
        children = [child for child in self._stamps if child.id != self._session.id]
        found = []
        for child in sorted(children, key=lambda each: each.created):
            address = LogAddress(self._path, child.id)
            label, opened = one_line(child.title or child.id), partial(OpencodeLog, address)
            stamp, type_ = self._stamps[child], one_line(child.agent)
            found.append(SubagentLog(address.ref, label, opened, stamp, type_))
        return found

    def step(self, turn: int) -> Step:
        exchange = self._exchanges[turn - 1]
        parent = exchange.parent
        if not parent or not _only_grew(parent, exchange):
            return Step(_NO_HEAD, None, self._labels.messages(exchange.sent, exchange.view))
        before = exchange.entries[parent.length - 1] if parent.length else None
        added = exchange.entries[parent.length : exchange.length]
        return Step(_NO_HEAD, 0, self._labels.messages(added, exchange.view, before))

    def request(self, turn: int) -> Json:
        exchange = self._exchanges[turn - 1]
        return bodies.body(exchange.sent, exchange.view)

    def missing(self, turn: int) -> Sequence[Missing]:
        return Missing.SYSTEM_PROMPT, Missing.TOOLS, *self._exchanges[turn - 1].missing

    def activity(self, turn: int) -> Activity:
        exchange = self._exchanges[turn - 1]
        blocks = exchange.reply.blocks
        return Activity(
            prompt=exchange.prompt,
            calls=tuple(self._labels.call(b) for b in blocks if b["type"] == "tool_use"),
            text=well_formed("".join(b["text"] for b in blocks if b["type"] == "text").strip()),
        )

    def usage(self, turn: int) -> Sequence[Usage]:
        exchange = self._exchanges[turn - 1]
        passes = [*exchange.summaries, exchange.reply.usage] if exchange.reply.usage else []
        return [
            replace(usage, cache_lifetime=FIVE_MINUTES) if facts.is_claude(usage.model) else usage
            for usage in passes
        ]

    def logged_prices(self, model: str) -> Prices | None:
        return self._settings.prices(self._models.get(model, Model("", model)))

    def window(self, turn: int, model: str) -> Window:
        return self._settings.limits(self._model(turn, model)).window

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        generation = self._exchanges[turn - 1].view.generation
        limits = self._settings.limits(self._model(turn, model))
        return compaction.threshold(generation, window, limits, self._settings)

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        sizes = enumerate((exchange.compacted_at for exchange in self._exchanges), 1)
        return [AutomaticCompaction(turn, size) for turn, size in sizes if size]

    @property
    def ends_on_compaction(self) -> bool:
        last = self._exchanges[-1] if self._exchanges else None
        return bool(last and self._histories[last.view.generation].is_compacted)

    def messages_after_compaction(self) -> Sequence[Message]:
        if not self.ends_on_compaction:
            return ()
        view = self._exchanges[-1].view
        history = self._histories[view.generation]
        return self._labels.messages([*history.system, *history.entries], view)

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        exchange = self._exchanges[turn - 1]
        return self._labels.messages(_answer(exchange), exchange.view)

    def unsent_messages(self, turn: int) -> Sequence[Message]:
        exchange = self._exchanges[turn - 1]
        typed = [e for e in exchange.following if isinstance(e, Input) and e.is_prompt]
        is_sent = len(exchange.entries) > exchange.length + sum(1 for _ in exchange.following)
        return () if is_sent else self._labels.messages(typed, exchange.view)

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        exchange = self._exchanges[turn - 1]
        model = exchange.reply.model.name
        usable = self.threshold(turn, model, self.window(turn, model).tokens) or 0
        history = [*exchange.entries[: exchange.length], *_answer(exchange)]
        kept = compaction.tail(history, exchange.view, usable, self._settings, self._labels)
        return compaction.compaction_plan([*parts, *reply_and_results], kept)

    def _model(self, turn: int, name: str) -> Model:
        return self._exchanges[turn - 1].reply.model._replace(name=name)

    @cached_property
    def _settings(self) -> Settings:
        return _settings(self._session)


def content_of(address: LogAddress) -> Iterator[bytes]:
    """Yield the rows of a session and its subagents, and the settings that give their prices."""
    for stored in tables.stored_family(address):
        settings = _settings(stored.session).stamp
        yield ascii((stored.session, stored.instructions, stored.others, settings)).encode()
        for table, rows in stored.rows.items():
            for row in rows:
                yield ascii((table, *row[:-1], len(row.data))).encode() + row.data


def _directory(session: tables.SessionRow) -> str:
    return "" if "\0" in session.directory else session.directory


def _settings(session: tables.SessionRow) -> Settings:
    directory = Path(_directory(session))
    if not is_local(directory):
        return Settings(Tree(locations.config_folder()), None)
    return Settings(Tree(directory), directory)


def _time(milliseconds: int) -> datetime | None:
    return datetime.fromtimestamp(milliseconds / 1000, UTC) if milliseconds else None


def _only_grew(parent: Exchange, exchange: Exchange) -> bool:
    is_same_start = parent.entries is exchange.entries and parent.system is exchange.system
    return is_same_start and parent.view == exchange.view


def _answer(exchange: Exchange) -> list[Entry]:
    """Return a reply, and what its calls brought in before the next prompt or summary."""
    inputs = (entry for entry in exchange.following if isinstance(entry, Input))
    return [exchange.reply, *takewhile(lambda e: not e.is_prompt and not e.is_summary, inputs)]
