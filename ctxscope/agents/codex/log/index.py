"""The index notes each item's place and each request, in one pass. It keeps no text."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.codex.labels.messages import is_typed
from ctxscope.agents.codex.truncation import OutputLimit, rough_tokens
from ctxscope.agents.jsonl import ByteRange, JsonLines
from ctxscope.model.text import one_line
from ctxscope.wire import responses
from ctxscope.wire.json_values import (
    Json,
    as_count,
    as_list,
    as_object,
    as_objects,
    as_text,
    as_usage_count,
)

_NEVER_SENT = ("world_state", "inter_agent_communication_metadata")
_NEVER_SENT_ITEMS = ("ghost_snapshot",)
_LARGEST_RESULT = 10_000
_USABLE_PERCENT = 95
_SERIALISING_ALLOWANCE = 1.2


class Item(NamedTuple):
    file: JsonLines
    span: ByteRange
    position: int | None
    """This is its place in a compaction's replacement history, if it is stored in one."""
    type: str
    by_model: bool
    typed: bool
    limit: OutputLimit | None

    @property
    def name(self) -> str:
        return f"{_short_name(self.file.path)}:{self.span[0]}.{self.position or 0}"


@cache
def _short_name(log: Path) -> str:
    return log.name.partition(".")[0][-12:]


@dataclass(slots=True, eq=False)
class Exchange:
    """A request carried the first `length` items of `history`, which goes on growing."""

    history: list[Item]
    length: int
    parent: "Exchange | None"
    model: str
    window: int
    time: str
    compacted: bool
    inherited: bool
    """The session that this one was forked or spawned from made the request."""
    tier: str | None
    """The thread's settings named this service tier, if any."""
    usage: Json = field(default_factory=dict)
    summarising: list[Json] = field(default_factory=list)
    """This is the usage of the request for the summary, which is billed but is no turn."""


class Index:
    def __init__(self) -> None:
        self.requests: list[Exchange] = []
        self.meta_span: ByteRange | None = None
        """This locates the session's own description, which holds its base prompt."""
        self.commands: dict[str, tuple[JsonLines, ByteRange] | None] = {}
        """This locates the event that describes a call's command, or is None if it ran several."""
        self.totals: set[tuple[int, int]] = set()
        """These running totals of usage identify the events that a fork copied."""
        self.inherited_totals: set[tuple[int, int]] = set()
        self.unknown: Counter[str] = Counter()
        self.updated = ""
        self.forced_compactions: list[tuple[Exchange, int]] = []
        """These came in the middle of a task, each after a request and at about a size."""
        self._own_thread: str | None = None
        self._first_own_ordinal = 0
        self._tier: str | None = None
        self._history: list[Item] = []
        self._thread = self._model = self._call = ""
        self._window = 0
        self._total = (0, 0)
        self._limit: OutputLimit | None = None
        self._parent: Exchange | None = None
        self._open: Exchange | None = None
        """This request's reply is being written, or awaits its usage."""
        self._early_usage: Json = {}
        self._summarising: list[Json] = []
        self._compacted = self._inherited = self._has_usage_records = False

    def add(
        self, file: JsonLines, span: ByteRange, record: Json, *, inherited: bool = False
    ) -> None:
        kind = as_text(record.get("type"))
        payload = as_object(record.get("payload"))
        self._inherited = inherited or as_count(record.get("ordinal")) < self._first_own_ordinal
        self.updated = as_text(record.get("timestamp")) or self.updated
        if kind == "response_item":
            self._add_item(self._item(file, span, None, payload, record.get("metadata")), payload)
        elif kind == "event_msg":
            self._add_event(file, span, payload)
        elif kind == "token_usage_record":
            self._has_usage_records = True
            self._add_usage(as_object(payload.get("usage")))
        elif kind == "turn_context":
            self._add_context(payload)
        elif kind == "compacted":
            self._compact(file, span, payload)
        elif kind == "session_meta":
            self._begin(span, payload, inherited)
        elif kind not in _NEVER_SENT:
            self.unknown[kind or "untyped"] += 1

    @property
    def history_after_compaction(self) -> list[Item] | None:
        """Return the history if a compaction has replaced it since the last request."""
        return self._history if self._compacted else None

    def _begin(self, span: ByteRange, meta: Json, inherited: bool) -> None:
        """A second session in one file starts afresh, unless it names an earlier history."""
        thread = as_text(meta.get("id"))
        is_another = thread not in (self._thread, self._own_thread)
        if self._history and is_another and not meta.get("history_base"):
            self._history = []
            self._parent = None
            self._open = None
        self._thread = thread
        if meta and not inherited and not self.meta_span:
            self.meta_span = span
            self._own_thread = thread or None
            self._first_own_ordinal = as_count(meta.get("subagent_history_start_ordinal"))

    def _add_context(self, context: Json) -> None:
        self._model = one_line(as_text(context.get("model"))) or self._model
        self._tier = as_text(context.get("service_tier")) or self._tier
        policy = as_object(context.get("truncation_policy"))
        if size := math.ceil(as_count(policy.get("limit")) * _SERIALISING_ALLOWANCE):
            self._limit = OutputLimit(size, policy.get("mode") == "bytes")

    def _item(
        self, file: JsonLines, span: ByteRange, position: int | None, item: Json, metadata: object
    ) -> Item:
        override = as_count(as_object(metadata).get("fallback_token_limit_override"))
        limit = (
            (OutputLimit(override) if override else self._limit)
            if responses.is_result(item)
            else None
        )
        kind = as_text(item.get("type"))
        return Item(file, span, position, kind, responses.is_reply(item), is_typed(item), limit)

    def _add_item(self, item: Item, payload: Json) -> None:
        if item.type in _NEVER_SENT_ITEMS:
            return
        carries_on = self._open and self._history and self._history[-1].by_model
        if item.by_model and not carries_on:
            self._open = self._request()
            self._open.usage = self._early_usage
            self._early_usage = {}
        if item.type.endswith("_call"):
            self._call = responses.call_id(payload)
        self._history.append(item)

    def _request(self) -> Exchange:
        request = Exchange(
            self._history, len(self._history), self._parent, self._model, self._window,
            self.updated, self._compacted, self._inherited, self._tier,
            summarising=self._summarising,
        )  # fmt: skip
        self.requests.append(request)
        self._parent = request
        self._compacted = False
        self._summarising = []
        return request

    def _add_usage(self, usage: Json, *, inherited: bool = False) -> None:
        """Early clients report a request's usage before its reply, later ones after."""
        if not as_usage_count(usage.get("input_tokens")):
            return
        if self._open and not self._open.usage:
            self._open.usage = usage
            self._open.inherited |= inherited
            self._open = None
        else:
            self._early_usage = usage

    def _add_event(self, file: JsonLines, span: ByteRange, event: Json) -> None:
        kind = event.get("type")
        inner = as_object(event.get("item"))
        if kind == "token_count":
            self._add_count(as_object(event.get("info")))
        elif kind == "thread_settings_applied":
            self._tier = (
                as_text(as_object(event.get("thread_settings")).get("service_tier")) or None
            )
        elif kind == "task_started":
            self._set_window(event)
        elif kind == "exec_command_end" or inner.get("type") == "CommandExecution":
            named = as_text(event.get("call_id") or inner.get("id"))
            call = self._call if named.startswith("exec-") else named
            self.commands[call] = None if call in self.commands else (file, span)
        elif kind == "task_complete":
            self._open = None
            if event.get("error") and self._history and not self._history[-1].by_model:
                self._request()
        elif kind == "thread_rolled_back":
            self._roll_back(as_count(event.get("num_turns")))

    def _set_window(self, holder: Json) -> None:
        usable = as_count(holder.get("model_context_window"))
        # Clients before the 95% reserve report the round figure itself.
        is_whole = usable * 100 % (_USABLE_PERCENT * 8) != 0
        self._window = (usable if is_whole else usable * 100 // _USABLE_PERCENT) or self._window

    def _add_count(self, info: Json) -> None:
        self._set_window(info)
        usage = as_object(info.get("last_token_usage"))
        total = as_object(info.get("total_token_usage"))
        key = (
            as_usage_count(total.get("input_tokens")),
            as_usage_count(total.get("output_tokens")),
        )
        if key != self._total and usage.get("input_tokens") and not self._has_usage_records:
            self._add_usage(usage, inherited=key in self.inherited_totals)
        if any(key):
            self._total = key
            self.totals.add(key)

    def _compact(self, file: JsonLines, span: ByteRange, payload: Json) -> None:
        last = self.requests[-1] if self.requests else None
        reply = self._history[last.length :] if last and last.history is self._history else []
        if (
            last
            and payload.get("message")
            and reply
            and all(i.type in ("message", "reasoning") and i.by_model for i in reply)
        ):
            self._parent = self.requests.pop().parent
            self._summarising = [*last.summarising, last.usage]
        elif self._early_usage:
            self._summarising = [*self._summarising, self._early_usage]
        self._note_forced_compaction()
        if "replacement_history" in payload:
            items = as_objects(payload["replacement_history"])
            metadata = as_list(payload.get("replacement_history_metadata")) + [None] * len(items)
            self._history = [
                self._item(file, span, at, item, metadata[at]) for at, item in enumerate(items)
            ]
        else:
            summary = Item(file, span, None, "compacted", False, False, None)
            self._history = [*(item for item in self._history if item.typed), summary]
        self._compacted = True
        self._open = None
        self._early_usage = {}

    def _note_forced_compaction(self) -> None:
        """Nobody types a command between a call and the model's next request."""
        last = self._parent
        if not last or last.history is not self._history or not last.usage:
            return
        results = [item for item in self._history[last.length :] if item.type.endswith("_output")]
        if results:
            sent = sum(
                as_usage_count(last.usage.get(key)) for key in ("input_tokens", "output_tokens")
            )
            waiting = sum(min(rough_tokens(item.span[1]), _LARGEST_RESULT) for item in results)
            self.forced_compactions.append((last, sent + waiting))

    def _roll_back(self, prompts: int) -> None:
        """Older clients rewind in place, by dropping the last prompts and all that followed."""
        starts = [at for at, item in enumerate(self._history) if item.typed]
        if not prompts or not starts:
            return
        cut = starts[max(len(starts) - prompts, 0)]
        while self._parent and self._parent.length > cut and not self._compacted:
            self._compacted = self._parent.compacted
            self._parent = self._parent.parent
        self._history = self._history[:cut]
        self._open = None
