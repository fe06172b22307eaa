"""This module replays the `message` and `part` rows of opencode 1."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from ctxscope.agents.opencode import entries, labels
from ctxscope.agents.opencode.entries import Block, Input, Model, Reply, Result, View
from ctxscope.agents.opencode.log.history import History
from ctxscope.agents.opencode.log.tables import Row, StoredSession, as_milliseconds
from ctxscope.model.enums import Missing
from ctxscope.model.text import one_line
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts

_WORDING = {
    "compaction": "What did we do so far?",
    "subtask": "The following tool was executed by the user",
}
_INTERRUPTED = "[Tool execution was interrupted]"
_NEVER_SENT = ("step-start", "step-finish", "snapshot", "patch", "agent", "retry")
_KNOWN_PARTS = {"text", "reasoning", "tool", "file", *_WORDING, *_NEVER_SENT}
_SENT_AS_TEXT = ("text/plain", "application/x-directory")
_ATTACHED = re.compile(r"<path>(.+)</path>\n<type>file</type>\n")


class Replay:
    def __init__(self, stored: StoredSession, labelled: labels.Labels) -> None:
        self._stored = stored
        self._labels = labelled
        self._history = History(missing={Missing.INSTRUCTION_FILES})
        self._parts: dict[str, list[Row]] = defaultdict(list)
        self._orders: dict[str, Json] = {}
        """These parts ask for a compaction, and are listed by message."""
        self._clearings: set[int] = set()

    def run(self) -> History:
        for row in self._stored.rows["part"]:
            self._parts[row.message].append(row)
        for row in self._stored.rows["message"]:
            self._history.start_row(row.message)
            if (data := self._history.data_of(row)) is not None:
                self._message(row, data, list(self._known_parts(row.message)))
        # A clearing is written into the result, long after the requests that it did not touch.
        times = [0, *sorted(self._clearings)]
        for exchange in self._history.exchanges:
            cleared = times[bisect_right(times, exchange.time) - 1]
            exchange.view = exchange.view._replace(cleared=cleared)
        return self._history.finish()

    def _known_parts(self, message: str) -> Iterator[Json]:
        for part in map(self._history.data_of, self._parts.get(message, ())):
            if part is not None and as_text(part.get("type")) in _KNOWN_PARTS:
                yield part
            elif part is not None:
                self._history.pass_over(f"part.{as_text(part.get('type'))}")

    def _message(self, row: Row, data: Json, parts: list[Json]) -> None:
        if data.get("role") == "user":
            if order := next((part for part in parts if part["type"] == "compaction"), None):
                self._orders[row.message] = order
            made = (self._user_block(f"{row.message}:{at}", p) for at, p in enumerate(parts))
            self._history.add(Input(row.message, list(filter(None, made)), is_summary=bool(order)))
        elif data.get("role") != "assistant":
            self._history.pass_over(f"message.{as_text(data.get('role'))}")
        elif data.get("summary") is True:
            self._summary(row, data, parts)
        else:
            first, *later = _steps(parts)
            self._step(row, row.message, data, first)
            for at, step in enumerate(later, 1):
                self._step(row, f"{row.message}.{at}", data | {"tokens": None}, step)

    def _user_block(self, key: str, part: Json) -> Block | None:
        text, media_type = as_text(part.get("text")), as_text(part.get("mime"))
        if wording := _WORDING.get(part["type"]):
            return Block.of(labels.notice(key, wording, wording))
        if part["type"] == "file" and media_type not in _SENT_AS_TEXT:
            return Block.attached(key, media_type, as_text(part.get("url")))
        if part["type"] != "text" or not text or part.get("ignored"):
            return None
        if not part.get("synthetic"):
            return Block.of(self._labels.prompt(key.rpartition(":")[0], text))
        if attached := _ATTACHED.match(text):
            return Block.of(self._labels.attached_file(key, attached[1], text))
        return Block.of(labels.notice(key, text, text))

    def _step(self, row: Row, key: str, data: Json, parts: list[Json]) -> None:
        reply = self._reply(key, data, parts)
        error = as_object(data.get("error"))
        has_begun = any(block["type"] != "thinking" for block in reply.blocks)
        # A command that the user runs is stored as a reply too, but no step starts it.
        was_streamed = any(part["type"] == "step-start" for part in parts)
        if row.time < self._stored.session.created:  # A fork copied it.
            self._history.skip_request()
        elif reply.usage or (was_streamed and reply.blocks):
            self._history.add_request(reply, View(1, reply.model), row.time)
        if not error or (error.get("name") == "MessageAbortedError" and has_begun):
            self._history.add(reply)

    def _reply(self, key: str, data: Json, parts: list[Json]) -> Reply:
        blocks, results = [], []
        tokens = data.get("tokens")
        for part in parts:
            if part["type"] == "text" and as_text(part.get("text")):
                blocks.append(text_block(part["text"]))
            elif part["type"] == "reasoning":
                native = as_object(as_object(part.get("metadata")).get("anthropic"))
                blocks.append(entries.thinking(part.get("text"), native))
            elif part["type"] == "tool":
                results.append(_result(part))
                blocks.append(results[-1].call)
            elif part["type"] == "step-finish":
                tokens = part.get("tokens")
        self._clearings.update(result.cleared for result in results)
        model = _model(data)
        usage = entries.usage(tokens, model)
        return Reply(key, model, blocks, results, usage, entries.reasoning_tokens(tokens))

    def _summary(self, row: Row, data: Json, parts: list[Json]) -> None:
        history = self._history
        if row.time >= self._stored.session.created:
            history.bill_summary(entries.usage(data.get("tokens"), _model(data)))
        question = as_text(data.get("parentID"))
        order = self._orders.get(question, {})
        if data.get("error") or not data.get("finish") or not order:
            return
        text = "".join(as_text(part.get("text")) for part in parts if part["type"] == "text")
        reply = self._reply(row.message, data, parts)
        said = self._labels.messages([reply], View(1, reply.model))[:1]
        pairs = zip(reply.blocks, (s for message in said for s in message.segments), strict=True)
        thoughts = [Block(block, [own]) for block, own in pairs if block["type"] == "thinking"]
        blocks = [*thoughts, Block.of(labels.summary(row.message, text))]
        history.add(Input(row.message, blocks, role="assistant", is_summary=True))
        tail = history.between(as_text(order.get("tail_start_id")), question)
        is_by_size = order.get("auto") and not order.get("overflow")
        history.compact(
            [*history.between(question, ""), *tail], history.last_size if is_by_size else 0
        )


def _model(data: Json) -> Model:
    return Model(
        as_text(data.get("providerID")), one_line(as_text(data.get("modelID"))) or "unknown"
    )


def _steps(parts: list[Json]) -> list[list[Json]]:
    """Early clients stored all the requests of one answer as one message."""
    steps: list[list[Json]] = [[]]
    has_ended = False
    for part in parts:
        if part["type"] == "step-start" and has_ended:
            steps.append([])
            has_ended = False
        has_ended = has_ended or part["type"] == "step-finish"
        steps[-1].append(part)
    return steps


def _result(part: Json) -> Result:
    state = as_object(part.get("state"))
    metadata = as_object(state.get("metadata"))
    call = entries.call(part.get("callID"), part.get("tool"), state.get("input"))
    if state.get("status") == "completed":
        attached = as_objects(state.get("attachments"))
        media = (entries.media(as_text(f.get("mime")), as_text(f.get("url"))) for f in attached)
        return Result(
            call,
            [text_block(as_text(state.get("output"))), *media],
            has_failed=entries.has_failed(state),
            loaded=as_texts(metadata.get("loaded")),
            cleared=as_milliseconds(as_object(state.get("time")).get("compacted")),
        )
    if state.get("status") != "error":
        return Result(call, [text_block(_INTERRUPTED)], is_error=True)
    if metadata.get("interrupted") is True and isinstance(metadata.get("output"), str):
        return Result(call, [text_block(metadata["output"])])
    return Result(call, [text_block(as_text(state.get("error")))], is_error=True)
