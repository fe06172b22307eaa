"""This module writes entries as a request's body, for Anthropic or else as Chat Completions."""

from collections.abc import Iterator, Sequence

from ctxscope.agents.opencode import entries, facts
from ctxscope.agents.opencode.entries import Entry, Input, View
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.json_values import Json

_MEDIA_FOLLOWS = "Attached media from tool result:"


def body(sent: Sequence[Entry], view: View) -> Json:
    if not facts.speaks_anthropic(*view.model):
        listed = chat_completions.from_blocks(_for_chat(sent, view))
        return {"model": view.model.name, "messages": list(listed)}
    written = [message for entry in sent for message in messages(entry, view)]
    system = [block for each in written if each["role"] == "system" for block in each["content"]]
    conversation = [each for each in written if each["role"] != "system"]
    return {"model": view.model.name, "system": system, "messages": conversation}


def messages(entry: Entry, view: View) -> Iterator[Json]:
    """Yield an entry's messages in Anthropic's form."""
    if isinstance(entry, Input):
        yield {"role": entry.role, "content": [block.content for block in entry.blocks]}
        return
    if blocks := entries.blocks_as_sent(entry, view):
        yield {"role": "assistant", "content": list(blocks)}
    if entry.results:
        yield {"role": "user", "content": [entries.result_as_sent(r, view) for r in entry.results]}


def _for_chat(sent: Sequence[Entry], view: View) -> list[Json]:
    written: list[Json] = []
    for entry in sent:
        for message in messages(entry, view):
            last = written[-1]["content"] if written and written[-1]["role"] == "user" else []
            is_update = isinstance(entry, Input) and entry.is_update
            if is_update and last and last[-1]["type"] != "tool_result":
                last[:] = _joined([*last, *message["content"]], "\n")
            elif message["role"] == "assistant":
                written.append(message | {"content": _one_text(message["content"])})
            else:
                written += _with_media_apart(message, view)
    return written


def _one_text(blocks: list[Json]) -> list[Json]:
    texts = [block for block in blocks if block["type"] == "text"]
    return [*_joined(texts, ""), *(block for block in blocks if block["type"] != "text")]


def _with_media_apart(message: Json, view: View) -> Iterator[Json]:
    """A result can hold only text here, so its media follow as the user's."""
    media = []
    for result in (block for block in message["content"] if block["type"] == "tool_result"):
        media += [block for block in result["content"] if block["type"] != "text"]
        result["content"] = _joined([b for b in result["content"] if b["type"] == "text"], "\n")
    yield message
    if media:
        heading = [anthropic.text_block(_MEDIA_FOLLOWS)] if view.generation == 1 else []
        yield {"role": "user", "content": heading + media}


def _joined(blocks: list[Json], separator: str) -> list[Json]:
    if not blocks or any(block["type"] != "text" for block in blocks):
        return blocks
    return [anthropic.text_block(separator.join(block["text"] for block in blocks))]
