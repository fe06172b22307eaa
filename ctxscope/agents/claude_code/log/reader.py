"""This module reads one session of a Claude Code log."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path

from ctxscope.agents.base import (
    THREAD_MARK,
    AutomaticCompaction,
    HookRuns,
    Log,
    SessionInfo,
    SubagentLog,
    subagent_file,
)
from ctxscope.agents.claude_code import compaction, context_window, facts, models
from ctxscope.agents.claude_code.labels import prompts, tool_calls
from ctxscope.agents.claude_code.log import context_report, locations
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.agents.claude_code.log.context_report import ContextReport
from ctxscope.agents.claude_code.log.copied_history import copied_replies
from ctxscope.agents.claude_code.log.exchanges import (
    Exchange,
    Exchanges,
    inline_subagents,
    is_subagent_log,
)
from ctxscope.agents.claude_code.log.index import (
    TITLE_KEYS,
    CompactionRow,
    Index,
    Node,
    RecordRole,
)
from ctxscope.agents.claude_code.log.logged_prices import logged_prices
from ctxscope.agents.claude_code.log.parent_chain import Chain, ChainSlice
from ctxscope.agents.claude_code.log.sources import IndexedFile, ProgressLines
from ctxscope.agents.claude_code.log.steps import Steps
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.agents.jsonl import unknown_records
from ctxscope.agents.versions import plain_version
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, UnseenPiece, Window
from ctxscope.model.enums import Fidelity, Kind, Missing, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Progress, no_progress
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity, Turn
from ctxscope.model.usage import Prices, Usage
from ctxscope.wire.json_values import Json, as_text, as_time
from ctxscope.workspace.paths import ProjectPaths

_THREAD_ID_LENGTH = 8
_IDLE = timedelta(minutes=30)


class ClaudeLog(Log):
    def __init__(
        self,
        path: Path,
        thread: str | None,
        progress: Progress,
        parent: IndexedFile | None = None,
        *,
        start: int = 0,
    ) -> None:
        """A session passes its own file as `parent` when it opens a subagent for its figures."""
        self._path = path
        self._thread = thread
        self._parent_index = parent.index if parent else None
        if parent and thread:
            self._source = parent
        else:
            self._source = IndexedFile(path, progress, follows_fork=parent is None, start=start)
        self._link()

    def refresh(self) -> bool:
        changed = self._source.refresh()
        if changed:
            self._link()
        return changed

    def _link(self) -> None:
        self._file, self._index = self._source.file, self._source.index
        spans = self._index.subagent_progress.get(self._thread) if self._thread else None
        self._is_from_progress = bool(spans)
        if spans:
            self._file, self._index = ProgressLines(self._path, spans), Index()
            for span, record in self._file.scan():
                self._index.add(span, record)
        self._chain = Chain(self._index, self._file)
        copied = set() if self._thread else copied_replies(self._source, self._parent_index)
        self._exchanges = Exchanges(self._index, self._chain, self._thread_replies(), copied)
        self.turns = self._exchanges.turns
        own = (node for node in self._index.nodes if node.span[0] >= 0)
        self._first = next(map(self._record, own), {})
        self._cwd = well_formed(as_text(self._first.get("cwd"))) or None
        self.paths = ProjectPaths(self._cwd)
        self._steps = Steps(self._index, self._file, self._chain, self._exchanges, self.paths)
        for derived in ("_context_reports", "_compactions", "_cost_state"):
            self.__dict__.pop(derived, None)

    def _thread_replies(self) -> list[str] | None:
        if self._thread is None or self._is_from_progress:
            return None
        for root, replies in inline_subagents(self._index, self._chain).items():
            if root.uuid.startswith(self._thread):
                return replies
        raise CtxscopeError(f"{self._path} holds no subagent {self._thread!r}; `turns` lists them")

    @property
    def warnings(self) -> list[str]:
        name = self._path.name
        warnings = self._file.warnings + unknown_records(name, self._index.unknown)
        if broken := self._exchanges.first_broken:
            warnings.append(f"{name}: a record before turn {broken} is missing from the log")
        return warnings

    @property
    def unknown_records(self) -> Mapping[str, int]:
        return self._index.unknown

    def client_version(self, turn: int) -> str | None:
        return plain_version(self._exchanges[turn].version)

    def hook_runs(self) -> HookRuns:
        runs = self._index.own_hook_runs
        return HookRuns(runs["hook_success"], runs.total() - runs["hook_success"])

    def info(self) -> SessionInfo:
        last = self._record(self._index.nodes[-1]) if self._index.nodes else {}
        return SessionInfo(
            id=one_line(self._path.stem),
            title=None if self._thread else self._title(),
            cwd=self._cwd and well_formed(self._directory(last)),
            git_branch=one_line(as_text(last.get("gitBranch"))) or None,
            started=as_time(self._first.get("timestamp")),
            updated=as_time(last.get("timestamp")),
        )

    def _directory(self, last: Json) -> str:
        may_have_moved = last.get("cwd") != self._first.get("cwd")
        return (may_have_moved and locations.directory_of(self._path)) or self._cwd or ""

    def _title(self) -> str | None:
        for kind, key in TITLE_KEYS.items():
            if span := self._index.latest.get(kind):
                record = self._file.read([span])[0]
                # Old clients also keep the titles of other sessions here.
                if kind != "summary" or as_text(record.get("leafUuid")) in self._index.by_uuid:
                    return one_line(as_text(record.get(key))) or None
        return None

    def subagents(self) -> list[SubagentLog]:
        if self._thread:
            return []
        files = locations.subagent_files(self._path, as_text(self._first.get("sessionId")))
        with_a_file = {locations.subagent_id(file.path) for file in files}
        threads = [
            (self._shortest_id(root), self._record(root), len(replies))
            for root, replies in inline_subagents(self._index, self._chain).items()
        ]
        threads += (
            (id_, ProgressLines(self._path, spans).read(spans[:1])[0], len(spans))
            for id_, spans in self._index.subagent_progress.items()
            if id_ and id_ not in with_a_file
        )
        subagents = [
            SubagentLog(
                f"{self._path}{THREAD_MARK}{one_line(thread)}",
                one_line(locations.task_of(first), locations.LONGEST_LABEL),
                partial(ClaudeLog, self._path, thread, no_progress, self._source),
                stamp=length,
                task=locations.task_of(first),
            )
            for thread, first, length in threads
        ]
        return subagents + [self._subagent_file(file) for file in files if not file.is_summary]

    def summary_requests(self) -> list[SubagentLog]:
        session = as_text(self._first.get("sessionId"))
        files = () if self._thread else locations.subagent_files(self._path, session)
        return [self._subagent_file(file) for file in files if file.is_summary]

    def _subagent_file(self, file: locations.SubagentFile) -> SubagentLog:
        open_log = partial(ClaudeLog, file.path, None, no_progress, self._source)
        found = subagent_file(file.path, file.label, open_log)
        return found._replace(type=file.type, task=file.task)

    def request_id(self, turn: int) -> str:
        return self._exchanges.key(turn)

    def tail_start(self) -> int | None:
        is_whole_file = not self._thread and not locations.is_subagent_file(self._path)
        last = self._exchanges[len(self.turns)] if self.turns and is_whole_file else None
        return last.offset if last and last.reply else None

    def _shortest_id(self, root: Node) -> str:
        start = root.uuid[:_THREAD_ID_LENGTH]
        is_unique = sum(uuid.startswith(start) for uuid in self._index.by_uuid) == 1
        return one_line(start if is_unique else root.uuid)

    def step(self, turn: int) -> Step:
        return self._steps.step(self._exchanges[turn])

    def request(self, turn: int) -> Json:
        return self._steps.request(self._exchanges[turn])

    def missing(self, turn: int) -> Sequence[Missing]:
        if self.fidelity(turn) is not Fidelity.PARTIAL:
            return ()
        exchange = self._exchanges[turn]
        # A progress record is written only for a call or a result, and not for a reply's text.
        broken = exchange.broken or self._is_from_progress
        return self._steps.missing_from_chain(exchange._replace(broken=broken))

    def fidelity(self, turn: int) -> Fidelity:
        return self._steps.fidelity(self._exchanges[turn])

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        return self._steps.reply_and_results(self._exchanges[turn])

    def may_add_typed_text(self, turn: int) -> bool:
        return self._exchanges.may_add_typed_text(turn)

    def unsent_messages(self, turn: int) -> Sequence[Message]:
        exchange = self._exchanges[turn]
        records = self._chain.prompts_after(exchange.reply) if exchange.reply else []
        return self._steps.messages_of(records, exchange.turn.model)

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        return compaction.compaction_plan(parts, reply_and_results, self._exchanges[turn].version)

    def usage(self, turn: int) -> Sequence[Usage]:
        return self._exchanges.billed(turn)

    def activity(self, turn: int) -> Activity:
        exchange = self._exchanges[turn]
        if not exchange.reply:
            return Activity(self._prompt(exchange), text="(no reply)")
        records = self._file.read(node.span for node in exchange.reply.nodes)
        blocks = [block for record in records for block in content_of(record)]
        uses = (block for block in blocks if block.get("type") == "tool_use")
        return Activity(
            self._prompt(exchange),
            tuple(tool_calls.describe_call(block, self.paths) for block in uses),
            well_formed(" ".join(as_text(block.get("text")) for block in blocks).strip()),
        )

    def _prompt(self, exchange: Exchange) -> str | None:
        spans = [node.span for node in exchange.chain_slice.nodes if node.role is RecordRole.PROMPT]
        segments = [
            prompts.label(record, well_formed(as_text(block.get("text"))), None, self.paths)
            for record in (self._file.read(spans) if spans else ())
            for block in content_of(record)
        ]
        asked = [s.text for s in segments if s.kind is Kind.PROMPT and s.text.strip()]
        return prompts.as_typed(asked[-1]) if asked else None

    def window(self, turn: int, model: str) -> Window:
        exchange = self._exchanges[turn]
        expected = context_window.window(model, exchange.version, self._settings)
        if model != exchange.turn.model:
            return expected
        reply, request = exchange.reply, exchange.request
        report = self._context_report(exchange)
        asked = (reply.requested_model if reply else "", report.model if report else "")
        if any(map(models.asks_for_long_window, asked)) or (request and request.long_context):
            return Window(facts.LONG_WINDOW, WindowSource.LOG)
        gives_compaction_window = facts.COMPACTS_LONG_WINDOWS_EARLY.holds(exchange.version)
        if report and (report.window >= expected.tokens or not gives_compaction_window):
            return Window(report.window, WindowSource.LOG)
        return expected

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        exchange = self._exchanges[turn]
        report = self._context_report(exchange) if model == exchange.turn.model else None
        if report and report.threshold and window == self.window(turn, model).tokens:
            return report.threshold
        is_early = report and facts.COMPACTS_LONG_WINDOWS_EARLY.holds(exchange.version)
        logged = report.window if report and is_early and report.window < window else 0
        return compaction.threshold(model, window, exchange.version, self._settings, logged)

    def unseen_head(self, turn: int) -> Sequence[UnseenPiece]:
        report = self._context_report(self._exchanges[turn])
        return report.head if report and Missing.SYSTEM_PROMPT in self.missing(turn) else ()

    def _context_report(self, exchange: Exchange) -> ContextReport | None:
        """Return the last `/context` on a turn's model before the turn, or else the first after."""
        name = models.canonical_name(exchange.turn.model)
        reports = [r for r in self._context_reports if models.canonical_name(r.model) == name]
        earlier = [report for report in reports if report.offset < exchange.offset]
        return earlier[-1] if earlier else next(iter(reports), None)

    @cached_property
    def _context_reports(self) -> list[ContextReport]:
        spans = self._index.context_reports
        pairs = zip(spans, self._file.read(spans), strict=True)
        return list(filter(None, (context_report.read(span[0], record) for span, record in pairs)))

    def logged_prices(self, model: str) -> Prices | None:
        return logged_prices(self._cost_state, model)

    @cached_property
    def _cost_state(self) -> Json:
        span = self._index.latest.get("cost-state")
        return self._file.read([span])[0] if span else {}

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        found = []
        for row in self._compactions:
            turn = self._exchanges.last_before(row.offset)
            if turn and row.automatic_at and not _was_idle(self.turns[turn - 1], row):
                found.append(AutomaticCompaction(turn, row.automatic_at))
        return found

    @property
    def ends_on_compaction(self) -> bool:
        return self._slice_after_compaction() is not None

    def messages_after_compaction(self) -> Sequence[Message]:
        chain_slice = self._slice_after_compaction()
        records = self._chain.records(chain_slice) if chain_slice else []
        return self._steps.messages_of(records, self.turns[-1].model)

    def _slice_after_compaction(self) -> ChainSlice | None:
        last = self._compactions[-1] if self._compactions else None
        if not last or not 0 < self._exchanges.last_before(last.offset) == len(self.turns):
            return None
        own = (node for node in reversed(self._index.nodes) if node.sidechain == last.sidechain)
        leaf = next((node for node in own if node.role is not RecordRole.UNSENT), None)
        chain_slice = self._chain.ending_at(leaf)
        return chain_slice if chain_slice.compacted else None

    @cached_property
    def _compactions(self) -> list[CompactionRow]:
        if self._thread:
            return []
        rows = map(CompactionRow._make, self._index.compaction_rows)
        is_subagent = is_subagent_log(self._index)
        return [row for row in rows if row.sidechain == is_subagent]

    @cached_property
    def _settings(self) -> Settings:
        return Settings(self._cwd)

    def _record(self, node: Node) -> Json:
        return self._file.read([node.span])[0]


def _was_idle(before: Turn, row: CompactionRow) -> bool:
    """The client can also compact a conversation that is idle, whatever its size."""
    time = as_time(row.time)
    return bool(time and before.time and time - before.time > _IDLE)
