"""This module builds each turn's request from the ledger, or else from the parent chain."""

from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from operator import itemgetter

from ctxscope.agents.claude_code import models
from ctxscope.agents.claude_code.facts import MessageLayout
from ctxscope.agents.claude_code.labels.messages import RecordLabels
from ctxscope.agents.claude_code.log import cleared_results, request_ledger
from ctxscope.agents.claude_code.log.compose_messages import (
    compose,
    content_of,
    is_sent,
    joined_replies,
)
from ctxscope.agents.claude_code.log.exchanges import Exchange, Exchanges
from ctxscope.agents.claude_code.log.index import Index, LedgerEntry, RecordRole, Reply
from ctxscope.agents.claude_code.log.inferred_reminders import (
    TodoState,
    may_infer,
    with_inferred,
    with_queued,
)
from ctxscope.agents.claude_code.log.parent_chain import Chain
from ctxscope.agents.claude_code.log.prompt_snapshots import Snapshots
from ctxscope.agents.claude_code.log.request_ledger import IncompleteLedgerError, Ledger
from ctxscope.agents.claude_code.log.unlogged_reminders import with_stand_in
from ctxscope.agents.jsonl import JsonLines
from ctxscope.model.enums import Fidelity, Kind, Missing
from ctxscope.model.segment import BlockType, Message, Step
from ctxscope.model.text import one_line
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_text, as_usage_count
from ctxscope.workspace.paths import ProjectPaths

_THINKING = (BlockType.THINKING, BlockType.HIDDEN_THINKING)


class Steps:
    def __init__(
        self,
        index: Index,
        file: JsonLines,
        chain: Chain,
        exchanges: Exchanges,
        paths: ProjectPaths,
    ) -> None:
        self._index = index
        self._file = file
        self._chain = chain
        self._exchanges = exchanges
        self._paths = paths
        self._ledger = Ledger(index, file)
        self._snapshots = Snapshots(index, file)
        self._heads: dict[object, Message] = {}
        self._todo_states: dict[int, TodoState] = {}
        """This holds the client's state just after each turn's reminders."""

    def step(self, exchange: Exchange) -> Step:
        if exchange.request:
            with suppress(IncompleteLedgerError):
                return self._from_ledger(exchange, exchange.request)
        return self._from_chain(exchange)

    def request(self, exchange: Exchange) -> Json:
        records = self._chain.records(exchange.chain_slice)
        if exchange.request:
            with suppress(IncompleteLedgerError):
                body = self._ledger.body(exchange.request, records)
                return {key: value for key, value in body.items() if key != "betas"}
        model = exchange.turn.model
        head = self._snapshots.read(self._snapshots.choose(exchange.offset))
        layout = models.message_layout(model)
        return {"model": model, **head, "messages": compose(_as_sent(records, layout), layout)}

    def fidelity(self, exchange: Exchange) -> Fidelity:
        if exchange.request:
            with suppress(IncompleteLedgerError):
                proven = self._ledger.matches_digest(
                    exchange.request, lambda: self._chain.records(exchange.chain_slice)
                )
                return Fidelity.VERIFIED if proven else Fidelity.REBUILT
        return Fidelity.PARTIAL if self.missing_from_chain(exchange) else Fidelity.REBUILT

    def missing_from_chain(self, exchange: Exchange) -> list[Missing]:
        head = self._snapshots.choose(exchange.offset)
        missing: list[Missing] = []
        if head.snapshot is None:  # Such a client logs no instruction files either.
            missing += [Missing.SYSTEM_PROMPT, Missing.TOOLS, Missing.INSTRUCTION_FILES]
        elif not head.has_tools:
            missing.append(Missing.TOOLS)
        if exchange.broken:
            missing.append(Missing.RECORDS)
        return missing

    def reply_and_results(self, exchange: Exchange) -> tuple[Message, ...]:
        records = self._chain.answered(exchange.reply) if exchange.reply else []
        return self.messages_of(records, exchange.turn.model)

    def messages_of(self, records: list[Json], model: str) -> tuple[Message, ...]:
        layout = models.message_layout(model)
        records = _as_sent(records, layout)
        return self._labelled(compose(records, layout), records)

    def _parent(self, exchange: Exchange) -> Exchange | None:
        """Return the turn whose messages this one sends again."""
        turn = exchange.turn
        return self._exchanges[turn.parent] if turn.parent and not turn.compacted else None

    def _from_ledger(self, exchange: Exchange, request: LedgerEntry) -> Step:
        if request.shape not in self._heads:
            self._heads[request.shape] = anthropic.head(self._ledger.shape(request))
        since, dropped, hashes = self._new_hashes(exchange, request)
        records = self._chain.records(exchange.chain_slice, since.reply if since else None)
        messages = self._labelled(self._ledger.messages(hashes, records), records)
        return Step(head=self._heads[request.shape], dropped=dropped, messages=messages)

    def _new_hashes(
        self, exchange: Exchange, request: LedgerEntry
    ) -> tuple[Exchange | None, int | None, Sequence[str]]:
        """Return the newest turn that is sent again whole, what was dropped, and what follows."""
        parent = self._parent(exchange)
        if not parent or not parent.request:
            return None, None, self._ledger.hashes(request)
        before = request_ledger.length(parent.request)
        if request.base == parent.request.id and request.keep == before:
            return parent, 0, request.tail
        hashes = self._ledger.hashes(request)
        pairs = zip(hashes, self._ledger.hashes(parent.request), strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        since: Exchange | None = parent
        while since and since.request:
            if (kept := request_ledger.length(since.request)) <= shared:
                return since, before - kept, hashes[kept:]
            since = self._parent(since)
        return None, None, hashes

    def _from_chain(self, exchange: Exchange) -> Step:
        choice = self._snapshots.choose(exchange.offset)
        if choice not in self._heads:
            self._heads[choice] = anthropic.head(self._snapshots.read(choice))
        model = exchange.turn.model
        forgets = models.forgets_thinking(model, exchange.version)
        parent = self._parent(exchange)
        if parent and parent.turn.model == model and not parent.request:
            records = self._added_records(exchange)
            reply = next(joined_replies(records), {})
            if is_sent(content_of(reply)) and not cleared_results.clears_any(records):
                messages = self.messages_of(records, model)
                if not (forgets and any(map(_is_prompted, messages))):
                    return Step(head=self._heads[choice], dropped=0, messages=messages)
        messages = self.messages_of(self._all_records(exchange), model)
        if forgets:
            messages = _without_old_thinking(messages)
        return Step(head=self._heads[choice], dropped=None, messages=messages)

    def _all_records(self, exchange: Exchange) -> list[Json]:
        if not may_infer(exchange.version):
            return self._chain.records(exchange.chain_slice)
        branch = [exchange]
        while parent := self._parent(branch[-1]):
            branch.append(parent)
        return [record for earlier in reversed(branch) for record in self._added_records(earlier)]

    def _added_records(self, exchange: Exchange) -> list[Json]:
        """Return what a turn adds to its parent, with the reminders that the log leaves out."""
        parent = self._parent(exchange)
        records = self._chain.records(exchange.chain_slice, parent.reply if parent else None)
        if not may_infer(exchange.version):
            return records
        is_main = not (exchange.reply and exchange.reply.nodes[0].sidechain)
        style = self._index.output_style if is_main else None
        if is_main and parent and parent.reply and parent.reply.calls_tools and exchange.reply:
            delivered = self._delivered_between(parent.reply, exchange.reply)
            records = with_queued(records, delivered, exchange.version)
        state = self._todo_state_before(exchange)
        records, state = with_inferred(records, state, exchange.version, style)
        self._todo_states[exchange.turn.turn] = state
        return records

    def _delivered_between(self, before: Reply, after: Reply) -> list[Json]:
        delivered = self._index.delivered
        start, end = (
            bisect(delivered, r.nodes[0].span, key=itemgetter(0)) for r in (before, after)
        )
        return (
            self._file.read(message for _, message in delivered[start:end]) if start < end else []
        )

    def _todo_state_before(self, exchange: Exchange) -> TodoState:
        unknown = []
        earlier = self._parent(exchange)
        while earlier and earlier.turn.turn not in self._todo_states and may_infer(earlier.version):
            unknown.append(earlier)
            earlier = self._parent(earlier)
        for earlier in reversed(unknown):
            self._added_records(earlier)
        parent = self._parent(exchange)
        return self._todo_states.get(parent.turn.turn if parent else 0, TodoState())

    def _labelled(self, wire: list[Json], records: list[Json]) -> tuple[Message, ...]:
        labels = RecordLabels(records, self._paths)
        replies = [r["message"]["id"] for r in joined_replies(records) if is_sent(content_of(r))]
        # Counted from the end, since a whole request can begin with replies the chain lacks.
        waiting = sum(message.get("role") == "assistant" for message in wire)
        key = one_line(as_text(records[0].get("uuid"))) if records else "start"
        messages = []
        for message in wire:
            role = one_line(as_text(message.get("role")))
            output = None
            answers_text = False
            if role == "assistant":
                id_ = replies[-waiting] if waiting <= len(replies) else f"{key}+"
                key = one_line(id_)
                output = self._output_tokens(id_)
                answers_text = self._answers_text(id_)
                waiting -= 1
            segments = anthropic.split(message, f"{role}:{key}", labels)
            messages.append(
                Message(
                    role=role, segments=segments, answers_text=answers_text, output_tokens=output
                )
            )
        return tuple(messages)

    def _answers_text(self, reply_id: str) -> bool:
        reply = self._index.replies.get(reply_id)
        roles = (node.role for node in reversed(self._chain.before(reply).nodes)) if reply else ()
        last = next((r for r in roles if r not in (RecordRole.UNSENT, RecordRole.ATTACHMENT)), None)
        return last in (RecordRole.PROMPT, RecordRole.META, RecordRole.SUMMARY)

    def _output_tokens(self, reply_id: str) -> int | None:
        reply = self._index.replies.get(reply_id)
        return (
            as_usage_count(reply.usage.get("output_tokens")) if reply and reply.finished else None
        )


def _as_sent(records: list[Json], layout: MessageLayout) -> list[Json]:
    return [with_stand_in(record, layout) for record in cleared_results.as_sent(records)]


def _is_prompted(message: Message) -> bool:
    return message.role == "user" and any(
        segment.block_type is BlockType.TEXT
        and not segment.continues
        and segment.kind is not Kind.RULES
        for segment in message.segments
    )


def _without_old_thinking(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    last = max((at for at, message in enumerate(messages) if _is_prompted(message)), default=0)
    earlier = (
        message._replace(
            segments=tuple(s for s in message.segments if s.block_type not in _THINKING)
        )
        for message in messages[:last]
    )
    return (*earlier, *messages[last:])
