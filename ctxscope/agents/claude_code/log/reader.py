"""This module reads one session of a Claude Code log."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ctxscope.agents.base import THREAD_MARK, Log, SessionInfo
from ctxscope.agents.claude_code import compaction, context_window, models
from ctxscope.agents.claude_code.labels import prompts, tool_calls
from ctxscope.agents.claude_code.log import locations
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.agents.claude_code.log.exchanges import Exchange, Exchanges, inline_subagents
from ctxscope.agents.claude_code.log.index import FORMAT, TITLE_KEYS, Index, Node, RecordRole
from ctxscope.agents.claude_code.log.parent_chain import Chain
from ctxscope.agents.claude_code.log.steps import Steps
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.agents.index_cache import IndexCache
from ctxscope.agents.jsonl import JsonLines, unknown_records
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Fidelity, Kind, Missing, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Progress, Subagent
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity
from ctxscope.model.usage import Usage
from ctxscope.wire.json_values import Json, as_text, as_time
from ctxscope.workspace.paths import ProjectPaths

_THREAD_ID_LENGTH = 8


class ClaudeLog(Log):
    def __init__(self, path: Path, thread: str | None, progress: Progress) -> None:
        self._path = path
        self._thread = thread
        self._progress = progress
        self._start()
        self._scan()

    def refresh(self) -> bool:
        if not self._file.changed():
            return False
        if not self._file.only_grew():
            self._start()
        self._scan()
        return True

    def _start(self) -> None:
        self._file = JsonLines(self._path, scan_is_shallow=True)
        self._stored = IndexCache(self._file, f"claude-code {FORMAT}")
        self._index = Index(self._stored.load())

    def _scan(self) -> None:
        for span, record in self._file.scan(self._progress):
            self._index.add(span, record)
        self._stored.save(self._index.rows())
        self._chain = Chain(self._index, self._file)
        self._exchanges = Exchanges(self._index, self._chain, self._thread_replies())
        self.turns = self._exchanges.turns
        self._first = self._record(self._index.nodes[0]) if self._index.nodes else {}
        self._cwd = well_formed(as_text(self._first.get("cwd"))) or None
        self.paths = ProjectPaths(self._cwd)
        self._steps = Steps(self._index, self._file, self._chain, self._exchanges, self.paths)

    def _thread_replies(self) -> list[str] | None:
        if self._thread is None:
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

    def info(self) -> SessionInfo:
        last = self._record(self._index.nodes[-1]) if self._index.nodes else {}
        return SessionInfo(
            id=one_line(self._path.stem),
            title=None if self._thread else self._title(),
            cwd=self._cwd,
            git_branch=one_line(as_text(last.get("gitBranch"))) or None,
            started=as_time(self._first.get("timestamp")),
            updated=as_time(last.get("timestamp")),
        )

    def _title(self) -> str | None:
        for kind, key in TITLE_KEYS.items():
            if span := self._index.titles.get(kind):
                record = self._file.read([span])[0]
                # Old clients also keep the titles of other sessions here.
                if kind != "summary" or as_text(record.get("leafUuid")) in self._index.by_uuid:
                    return one_line(as_text(record.get(key))) or None
        return None

    def subagents(self) -> list[Subagent]:
        if self._thread:
            return []
        inline = [
            Subagent(
                ref=f"{self._path}{THREAD_MARK}{self._shortest_id(root)}",
                label=locations.task_of(self._record(root)),
            )
            for root in inline_subagents(self._index, self._chain)
        ]
        return inline + locations.subagent_files(self._path, as_text(self._first.get("sessionId")))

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
        return self._steps.missing_from_chain(self._exchanges[turn])

    def fidelity(self, turn: int) -> Fidelity:
        return self._steps.fidelity(self._exchanges[turn])

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        return self._steps.reply_and_results(self._exchanges[turn])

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
        if model != exchange.turn.model:
            return context_window.window(model, self._settings)
        reply, request = exchange.reply, exchange.request
        requested = reply.requested_model if reply else ""
        if requested.lower().endswith(models.LONG_SUFFIX) or (request and request.long_context):
            return Window(models.LONG_WINDOW, WindowSource.LOG)
        if reported := self._index.windows.get(requested or model):
            return Window(reported, WindowSource.LOG)
        return context_window.window(model, self._settings)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return compaction.threshold(model, window, self._exchanges[turn].version, self._settings)

    @cached_property
    def _settings(self) -> Settings:
        return Settings(self._cwd)

    def _record(self, node: Node) -> Json:
        return self._file.read([node.span])[0]
