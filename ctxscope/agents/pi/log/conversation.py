"""This module makes the messages that the client sends from a run of entries."""

from collections.abc import Iterator, Sequence

from ctxscope.agents.pi.log import blocks, system_messages
from ctxscope.agents.pi.log.index import Entry, has_failed, message_of
from ctxscope.agents.pi.messages import SentMessage, Source
from ctxscope.agents.pi.models import Format, Model
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import Json, as_object, as_text

_COMPACTION = "The conversation history before this point was compacted into the following summary:"
_BRANCH = "The following is a summary of a branch that this conversation came back from:"
_NO_RESULT = {"content": "No result provided", "isError": True}
_IMAGES_FOLLOW = "Attached image(s) from tool result:"


class Conversation:
    """This takes entries in order. A reply is held until the results of its calls are known."""

    def __init__(self, model: Model, *, is_version_1: bool) -> None:
        self._model = model
        self._is_version_1 = is_version_1
        self._sent: list[SentMessage] = []
        self._reply: SentMessage | None = None
        self._results: list[tuple[str, Json]] = []
        self._updates: list[SentMessage] = []

    def of(
        self, entries: Sequence[Entry], records: Sequence[Json], *, is_unfinished: bool
    ) -> list[SentMessage]:
        """With `is_unfinished`, the last reply's calls may still be running."""
        messages = list(_edited(entries, records))
        systems = [m for entry, m in messages if entry.kind == "system"]
        if messages and messages[0][0].kind == "compaction":
            systems.insert(0, as_object(messages[0][1].get("systemMessage")))
        if not self._model.takes_prompt_changes:
            self._sent.append(system_messages.prompt_of(systems))
        elif messages and messages[0][0].system is messages[0][0]:
            self._sent.append(system_messages.prompt_of(systems[:1]))
        for at, (entry, message) in enumerate(messages):
            if entry.kind != "system":
                self._add(entry, message)
            elif at and self._model.takes_prompt_changes:
                self._updates.append(system_messages.update_of(entry.key, message, self._model))
        self._close_reply(is_unfinished=is_unfinished)
        return [message for message in (*self._sent, *self._updates) if message.blocks]

    def _add(self, entry: Entry, message: Json) -> None:
        if entry.kind == "toolResult":
            self._results.append((entry.key, message))
            return
        if entry.kind == "bashExecution" and message.get("excludeFromContext"):
            return
        self._close_reply()
        is_reply = entry.kind == "assistant"
        # The clients that wrote version 1 sent back the text of a reply that was cut short.
        if is_reply and (self._is_version_1 or not has_failed(message)):
            content = list(blocks.reply(message, self._model))
            usage = as_object(message.get("usage"))
            self._reply = SentMessage(entry.key, Source.MODEL, content, usage=usage)
        # Anthropic takes a system message only just before a reply.
        if (self._reply and self._reply.blocks) or self._model.format is not Format.MESSAGES:
            self._sent += self._updates
            self._updates = []
        if not is_reply:
            self._sent.append(self._input(entry, message))

    def _input(self, entry: Entry, message: Json) -> SentMessage:
        summary = as_text(message.get("summary"))
        name = as_text(message.get("command") or message.get("customType"))
        content = message.get("content")
        source = Source.USER if entry.kind == "user" else Source.EXTENSION
        match entry.kind:
            case "compaction":
                source = Source.COMPACTION
                content = f"{_COMPACTION}\n\n<summary>\n{summary}\n</summary>"
            case "branch_summary":
                source = Source.BRANCH
                content = summary and f"{_BRANCH}\n\n<summary>\n{summary}</summary>"
            case "bashExecution":
                source = Source.SHELL
                content = blocks.shell_text(message)
        said = [b for b in blocks.said(content, self._model) if b.get("text", "image").strip()]
        return SentMessage(entry.key, source, said, name)

    def _close_reply(self, *, is_unfinished: bool = False) -> None:
        """A call with no result gets a stand-in, or was left out by the clients of version 1."""
        reply, results = self._reply, self._results
        self._reply, self._results = None, []
        if reply:
            answered = {blocks.call_id(m.get("toolCallId"), self._model) for _, m in results}
            open_ = [b for b in reply.blocks if b["type"] == "tool_use" and b["id"] not in answered]
            open_ = [] if is_unfinished else open_
            if self._is_version_1:
                reply = reply._replace(blocks=[b for b in reply.blocks if b not in open_])
            else:
                results += ((reply.key, _NO_RESULT | {"toolCallId": b["id"]}) for b in open_)
            self._sent.append(reply)
        if not results:
            return
        key = results[0][0]
        made = [(*blocks.result(m, self._model), m.get("is_edited")) for _, m in results]
        edited = frozenset(block["tool_use_id"] for block, _, is_edited in made if is_edited)
        self._sent.append(SentMessage(key, Source.TOOL, [each[0] for each in made], edited=edited))
        if images := [image for each in made for image in each[1]]:
            content = [text_block(_IMAGES_FOLLOW), *images]
            self._sent.append(SentMessage(f"{key}-images", Source.TOOL, content))


def _edited(entries: Sequence[Entry], records: Sequence[Json]) -> Iterator[tuple[Entry, Json]]:
    """The last edit of an entry replaces its content, or else drops it."""
    pairs = list(zip(entries, records, strict=True))
    edits = {e.target: record.get("replacement") for e, record in pairs if e.kind == "context_edit"}
    for entry, record in pairs:
        if entry.kind == "context_edit":
            continue
        if entry not in edits:
            yield entry, message_of(record)
        elif edits[entry] is not None:
            content = as_object(edits[entry]).get("content")
            yield entry, message_of(record) | {"content": content, "is_edited": True}
