"""This module reads a pi session, in any of the three versions of its format."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from ctxscope.agents.base import AutomaticCompaction, Log, SessionInfo
from ctxscope.agents.index_cache import IndexCache
from ctxscope.agents.jsonl import ByteRange, JsonLines, unknown_records
from ctxscope.agents.pi import compaction, messages
from ctxscope.agents.pi.labels.conversation import Labeller
from ctxscope.agents.pi.log import locations, system_messages
from ctxscope.agents.pi.log.conversation import Conversation
from ctxscope.agents.pi.log.index import Charge, Entry, Index, context_after, message_of
from ctxscope.agents.pi.log.turns import exchanges_of, first_changed, turns_of
from ctxscope.agents.pi.log.usage import implied_prices, usage_of
from ctxscope.agents.pi.messages import SentMessage
from ctxscope.agents.pi.models import Format, Model, ModelName
from ctxscope.agents.pi.settings import Settings
from ctxscope.cache import pickles
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Missing
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Progress
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity
from ctxscope.model.usage import Prices, Usage
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_time
from ctxscope.workspace.paths import ProjectPaths, is_local
from ctxscope.workspace.tree import Tree

_INDEX_CLASSES = (Index, Entry, Charge, ModelName, Counter, datetime, timezone, timedelta)


class PiLog(Log):
    may_outgrow_threshold = True  # Older clients did not compact between calls.

    def __init__(self, path: Path, progress: Progress) -> None:
        self._path = path
        self._progress = progress
        self._start()
        self._scan()

    def refresh(self) -> bool:
        if not self._file.changed():
            return False
        if not self._file.only_grew():  # The client rewrites a log of an older version.
            self._start()
        self._scan()
        return True

    def _start(self) -> None:
        self._file = JsonLines(self._path)
        self._stored = IndexCache(self._file, "pi")
        packed = self._stored.load()
        self._index: Index = pickles.unpack(packed, _INDEX_CLASSES) if packed else Index()

    def _scan(self) -> None:
        for span, record in self._file.scan(self._progress):
            self._index.add(span, record)
        self._stored.save(lambda: pickles.pack(self._index))
        header = self._header = self._record_at(self._index.header_span)
        self._started = as_time(header.get("timestamp"))
        is_a_copy = locations.original_of(self._path, header) is not None
        self._exchanges = exchanges_of(self._index.charges, self._started if is_a_copy else None)
        self.turns = turns_of(self._exchanges)
        self._cwd = well_formed(as_text(header.get("cwd")))
        self.paths = ProjectPaths(self._cwd or None)
        self._labeller = Labeller(self.paths, self._cwd)
        self._heads: dict[tuple[Entry | None, Model], Message] = {}
        self._described = cache(lambda name: self._settings.model(name))
        self._prices = cache(self._implied_prices)

    @property
    def warnings(self) -> list[str]:
        return self._file.warnings + unknown_records(self._path.name, self._index.unknown)

    @property
    def unknown_records(self) -> Mapping[str, int]:
        return self._index.unknown

    def info(self) -> SessionInfo:
        return SessionInfo(
            id=one_line(as_text(self._header.get("id")) or self._path.stem),
            title=one_line(as_text(self._record_at(self._index.title_span).get("name"))) or None,
            cwd=self._cwd or None,
            started=self._started,
            updated=self._index.last.time if self._index.last else None,
        )

    def step(self, turn: int) -> Step:
        exchange, model = self._exchanges[turn - 1], self._model(turn)
        reply = exchange.entry
        key = (reply.system, model)
        if key not in self._heads:
            self._heads[key] = anthropic.head({"tools": self._tools(reply, model)})
        start = first_changed(exchange, model)
        if not start or not exchange.parent:
            return Step(self._heads[key], None, self._labelled(context_after(reply.parent), model))
        before, now = (
            self._labelled(_run(start, e), model) for e in (exchange.parent.entry, reply)
        )
        same = sum(1 for _ in takewhile(lambda p: p[0] == p[1], zip(before, now, strict=False)))
        return Step(self._heads[key], len(before) - same, now[same:])

    def request(self, turn: int) -> Json:
        reply, model = self._exchanges[turn - 1].entry, self._model(turn)
        sent = self._sent(context_after(reply.parent), model)
        return messages.body(model, self._tools(reply, model), sent)

    def request_id(self, turn: int) -> str:
        return self._exchanges[turn - 1].charge.id

    def missing(self, turn: int) -> Sequence[Missing]:
        reply = self._exchanges[turn - 1].entry
        missing = []
        if not reply.system or not reply.system.declares:
            missing += [Missing.SYSTEM_PROMPT, Missing.TOOLS, Missing.INSTRUCTION_FILES]
        oldest = reply.compaction and (reply.compaction.target or reply.compaction)
        if reply.gap and (not oldest or reply.gap.position >= oldest.position):
            missing.append(Missing.RECORDS)
        return missing

    def activity(self, turn: int) -> Activity:
        exchange, model = self._exchanges[turn - 1], self._model(turn)
        new = takewhile(lambda entry: not entry.is_a_request, exchange.entry.ancestors())
        asked = self._labelled([entry for entry in new if entry.kind == "user"][::-1], model)
        prompts = [
            s.typed_text or f"/{s.command}"
            for message in asked
            for s in message.segments
            if s.typed_text or s.command
        ]
        (reply,) = map(message_of, self._file.read([exchange.entry.span]))
        content = as_objects(reply.get("content"))
        made = (block for block in content if block.get("type") == "toolCall")
        text = "".join(as_text(block.get("text")) for block in content).strip()
        return Activity(
            prompt="\n\n".join(prompts) or None,
            calls=tuple(self._labeller.logged_call(block, model) for block in made),
            text=well_formed(text or as_text(reply.get("errorMessage"))),
        )

    def usage(self, turn: int) -> Sequence[Usage]:
        exchange = self._exchanges[turn - 1]
        return (
            list(map(usage_of, (*exchange.others, exchange.charge))) if exchange.charge.size else ()
        )

    def logged_prices(self, model: str) -> Prices | None:
        return self._prices(model)

    def window(self, turn: int, model: str) -> Window:
        return self._described(self._name(turn, model)).window

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return self._settings.threshold(self._name(turn, model), window)

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        """The log names no cause, but nobody types a command between a result and the request."""
        return [
            AutomaticCompaction(exchange.parent.number, size)
            for exchange in self._exchanges
            if exchange.parent and exchange.compacted
            if (entry := exchange.entry.compaction) and (size := self._index.sizes_before[entry])
            if entry.spoken and entry.spoken.kind == "toolResult"
            if exchange.entry.parent and entry.spoken is exchange.entry.parent.spoken
        ]

    @property
    def ends_on_compaction(self) -> bool:
        latest = self._index.last and self._index.last.compaction
        return bool(latest and self.turns and latest.position > self._exchanges[-1].entry.position)

    def messages_after_compaction(self) -> Sequence[Message]:
        return self._labelled(context_after(self._index.last), self._model(len(self.turns)))

    def unsent_messages(self, turn: int) -> Sequence[Message]:
        typed = []
        for entry in self._index.descendants(self._exchanges[turn - 1].entry):
            if entry.is_a_request:
                return ()
            if entry.kind == "compaction":
                break
            typed += [entry] if entry.kind == "user" else []
        return self._labelled(typed, self._model(turn))

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        reply = self._exchanges[turn - 1].entry
        later = takewhile(
            lambda e: e.spoken is not e or e.kind == "toolResult", self._index.descendants(reply)
        )
        entries = [reply, *(entry for entry in later if entry.kind == "toolResult")]
        return self._labelled(entries, self._model(turn), is_unfinished=True)

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        kept = self._settings.kept_tokens(self._model(turn).name)
        return compaction.compaction_plan([*parts, *reply_and_results], kept)

    def _record_at(self, span: ByteRange | None) -> Json:
        return self._file.read([span])[0] if span else {}

    def _sent(
        self, entries: Iterable[Entry], model: Model, *, is_unfinished: bool = False
    ) -> list[SentMessage]:
        wanted = [entry for entry in entries if entry.can_be_sent]
        records = self._file.read(entry.span for entry in wanted) if wanted else []
        conversation = Conversation(model, is_version_1=self._index.is_version_1)
        return conversation.of(wanted, records, is_unfinished=is_unfinished)

    def _labelled(
        self, entries: Iterable[Entry], model: Model, *, is_unfinished: bool = False
    ) -> tuple[Message, ...]:
        sent = self._sent(entries, model, is_unfinished=is_unfinished)
        return self._labeller.messages(sent, model)

    def _tools(self, reply: Entry, model: Model) -> list[Json]:
        chain = []
        entry = reply.system
        while entry:
            chain.append(entry)
            entry = entry.parent.system if entry.parent and entry.kind == "system" else None
        if model.takes_tool_changes:
            chain = chain[-1:] if reply.has_opening else []
        records = map(message_of, self._file.read(entry.span for entry in reversed(chain)))
        logged = (as_object(record.get("systemMessage", record)) for record in records)
        return system_messages.tools_of(logged, model)

    def _model(self, turn: int) -> Model:
        """Anthropic takes changes to the tools only if the request starts with some."""
        exchange = self._exchanges[turn - 1]
        model = self._described(exchange.charge.name)
        if model.format is Format.MESSAGES and not exchange.entry.has_opening:
            return model._replace(takes_tool_changes=False)
        return model

    def _name(self, turn: int, model: str) -> ModelName:
        charge = self._exchanges[turn - 1].charge
        return charge.name if model == charge.served_by else charge.name._replace(id=model)

    def _implied_prices(self, model: str) -> Prices | None:
        return implied_prices(c for c in self._index.charges if c.served_by == model)

    @cached_property
    def _settings(self) -> Settings:
        directory = Path(self._cwd) if is_local(Path(self._cwd)) and "\0" not in self._cwd else None
        return Settings(Tree(directory or locations.home()), directory)


def _run(start: Entry, reply: Entry) -> list[Entry]:
    """List the entries from an earlier one up to a reply."""
    return list(takewhile(lambda entry: entry.position >= start.position, reply.ancestors()))[::-1]
