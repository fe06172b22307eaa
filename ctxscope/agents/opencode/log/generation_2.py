"""This module replays the `session_message` rows of opencode 2."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ctxscope.agents.opencode import checkpoint, compaction, entries, labels, system_prompt
from ctxscope.agents.opencode.entries import Block, Input, Model, Reply, Result, View
from ctxscope.agents.opencode.log import inputs
from ctxscope.agents.opencode.log.history import History
from ctxscope.agents.opencode.log.tables import Row, StoredSession
from ctxscope.model.enums import Kind, Missing
from ctxscope.model.text import one_line
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import (
    Json,
    as_object,
    as_objects,
    as_text,
    as_texts,
    compact_json,
    parse,
)

_NEVER_SENT = ("idle", "agent-switched", "model-switched")


class Replay:
    def __init__(self, stored: StoredSession, labelled: labels.Labels) -> None:
        self._stored = stored
        self._labels = labelled
        self._history = History()
        self._upgraded = {row.message for row in stored.rows["message"]}
        self._parts: dict[str, list[Row]] = defaultdict(list)
        self._epoch = 0
        """The system prompt was last written at this position, as far as the rows show."""
        self._prompt_of: tuple[int, bool] | None = None
        self._was_refused = False

    def run(self) -> History:
        for row in self._stored.rows["session_part"]:
            self._parts[row.message].append(row)
        for row in self._stored.rows["session_message"]:
            self._history.start_row(row.message)
            if row.type not in _NEVER_SENT and (data := self._history.data_of(row)) is not None:
                self._row(row, data)
        self._write_system_prompt(is_current=True)
        return self._history.finish()

    def _row(self, row: Row, data: Json) -> None:
        if row.type == "assistant":
            self._assistant(row, data)
        elif row.type == "compaction":
            self._compaction(row, data)
        elif row.type == "system":
            text, title = as_text(data.get("text")), as_text(data.get("description"))
            has_files = system_prompt.FILES in _changed_values(data)
            update = system_prompt.update_entry(row.message, text, title, has_files, self._labels)
            self._history.add(update)
        elif row.type in inputs.TYPES:
            self._history.add(inputs.read_input(row.message, row.type, data, self._labels))
        else:
            self._history.pass_over(row.type)

    def _is_copied(self, row: Row) -> bool:
        """A fork or an upgrade copied such a row, whose request is counted where it was made."""
        return row.time < self._stored.session.created or row.message in self._upgraded

    def _assistant(self, row: Row, data: Json) -> None:
        reply = self._reply(row, data)
        if self._is_copied(row):
            self._history.skip_request()
        elif reply.usage or reply.blocks:
            self._write_system_prompt(row.position > self._stored.instructions.since)
            self._history.add_request(reply, View(2, reply.model), row.time)
        self._was_refused = bool(data.get("error"))
        self._history.add(reply)

    def _reply(self, row: Row, data: Json) -> Reply:
        apart = list(filter(None, map(self._history.data_of, self._parts.get(row.message, ()))))
        blocks: list[Json] = []
        results: list[Result] = []
        for part in apart or as_objects(data.get("content")):
            if part.get("type") == "text":
                blocks += [text_block(text) for text in [as_text(part.get("text"))] if text]
            elif part.get("type") == "reasoning":
                thought = entries.thinking(part.get("text"), as_object(part.get("native")))
                is_sent = not data.get("error") and (thought["thinking"] or "signature" in thought)
                blocks += [thought] if is_sent else []
            elif part.get("type") == "tool":
                state = as_object(part.get("state"))
                blocks.append(entries.call(part.get("id"), part.get("name"), state.get("input")))
                results += _result(blocks[-1], state)
            else:
                self._history.pass_over(f"assistant.{as_text(part.get('type'))}")
        model, tokens = _model(data), data.get("tokens")
        usage = entries.usage(tokens, model)
        return Reply(row.message, model, blocks, results, usage, entries.reasoning_tokens(tokens))

    def _compaction(self, row: Row, data: Json) -> None:
        history, key = self._history, row.message
        if not self._is_copied(row):
            last = history.exchanges[-1].reply.model if history.exchanges else _model(data)
            history.bill_summary(
                entries.usage(data.get("tokens"), _model(data) if "model" in data else last)
            )
        if data.get("status") != "completed":
            return
        size = 0
        if data.get("reason") == "auto" and history.last_size and not self._was_refused:
            size = history.last_size + compaction.added_tokens(history.exchanges[-1].following)
        native = as_objects(as_object(data.get("native")).get("messages"))
        history.compact(
            _kept_by_the_provider(key, native, self._labels) or [self._checkpoint(key, data)], size
        )
        if native:
            history.missing.add(Missing.PROVIDER_TEXT)
        self._epoch = row.position

    def _checkpoint(self, key: str, data: Json) -> Input:
        metadata = as_object(data.get("metadata"))
        kept = self._history.between(as_text(metadata.get("keepID")), key)
        tail = [checkpoint.as_recent(entry, self._labels) for entry in kept]
        if not kept and (written := as_text(metadata.get("recent"))):
            recent = labels.notice(f"{key}:recent", "Recent messages", written)
            tail = [[recent._replace(kind=Kind.HISTORY)]]
        return checkpoint.checkpoint(key, as_text(data.get("summary")), tail)

    def _write_system_prompt(self, is_current: bool) -> None:
        """Only the latest values are stored. An earlier request had those that no row changed."""
        if self._prompt_of == (self._epoch, is_current):
            return
        self._prompt_of = self._epoch, is_current
        stored = self._stored.instructions.values
        unknown = set() if is_current else self._changed_since_the_epoch()
        values: dict[str, object] = {}
        for key in stored:
            with suppress(ValueError):
                values |= {} if key in unknown else {key: parse(stored[key])}
        self._history.system = system_prompt.system_entry(values, self._labels)
        files = system_prompt.FILES
        self._history.missing.discard(Missing.INSTRUCTION_FILES)
        if not stored or (files not in values and (files in stored or files in unknown)):
            self._history.missing.add(Missing.INSTRUCTION_FILES)

    def _changed_since_the_epoch(self) -> set[str]:
        since, values = self._stored.instructions
        rows = [
            r for r in self._stored.rows["session_message"] if self._epoch < r.position <= since
        ]
        # Without a compaction, it was a revert that made the client start anew.
        if not any(row.type == "compaction" for row in rows):
            return {system_prompt.FILES, *values}
        changed: set[str] = set()
        for row in (row for row in rows if row.type == "system"):
            try:
                changed.update(_changed_values(as_object(parse(row.data))))
            except ValueError:
                changed.update(values)
        return changed


def _changed_values(data: Json) -> list[str]:
    return as_texts(as_object(data.get("metadata")).get("instructionSources"))


def _model(data: Json) -> Model:
    model = as_object(data.get("model"))
    return Model(as_text(model.get("providerID")), one_line(as_text(model.get("id"))) or "unknown")


def _result(call: Json, state: Json) -> Iterator[Result]:
    content = as_objects(state.get("content"))
    if state.get("status") == "error":
        sent = compact_json({"error": state.get("error"), "content": content})
        recent = f"[Tool error]: {as_text(as_object(state.get('error')).get('message'))}"
        yield Result(call, [text_block(sent)], is_error=True, recent=recent)
    elif state.get("status") == "completed":
        written = checkpoint.shortened("\n".join(map(_as_text, content)))
        blocks, has_failed = list(map(_as_block, content)), entries.has_failed(state)
        yield Result(call, blocks, has_failed=has_failed, recent=f"[Tool result]: {written}")


def _as_block(item: Json) -> Json:
    if item.get("type") == "file":
        return entries.media(as_text(item.get("mime")), as_text(item.get("uri")))
    return text_block(as_text(item.get("text")))


def _as_text(item: Json) -> str:
    if item.get("type") != "file":
        return as_text(item.get("text"))
    return f"[Attached {': '.join(as_texts([item.get('mime'), item.get('name')]))}]"


def _kept_by_the_provider(key: str, messages: list[Json], labelled: labels.Labels) -> list[Input]:
    """A provider that compacts gives back some prompts, and a summary that is encrypted."""
    kept = []
    for at, message in enumerate(messages):
        text = "".join(as_text(part.get("text")) for part in as_objects(message.get("content")))
        is_users = message.get("role") == "user"
        id_ = as_text(message.get("id")) or f"{key}:{at}"
        segment = labelled.prompt(id_, text) if is_users else labels.summary(id_, text)
        role = "user" if is_users else "assistant"
        kept += [Input(key, [Block.of(segment)], role, is_summary=True)] if text else []
    return kept
