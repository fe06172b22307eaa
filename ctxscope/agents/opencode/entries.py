"""Both generations' rows become these entries, from which requests and segments are made."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.model.usage import Usage
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_object, as_text, as_usage_count
from ctxscope.wire.segments import image, one_string, pdf

CLEARED = "[Old tool result content cleared]"


class Model(NamedTuple):
    provider: str
    name: str


class Block(NamedTuple):
    """This is one content block, in Anthropic's form, with the segments that spell it."""

    content: Json
    segments: Sequence[Segment]

    @classmethod
    def of(cls, *segments: Segment) -> "Block":
        spelled = [segment for segment in segments if segment.text]
        text = "".join(segment.text for segment in spelled)
        return cls(anthropic.text_block(text), one_string(spelled))

    @classmethod
    def attached(cls, key: str, media_type: str, data: str) -> "Block":
        content = media(media_type, data)
        like = Segment(id=key, kind=Kind.FILES, label="", origin=Origin.USER, text="")
        measure = image if content["type"] == "image" else pdf
        return cls(content, [measure(content["source"]["data"], like)])


class Input(NamedTuple):
    """An input is a message that no request of the conversation wrote."""

    key: str
    blocks: Sequence[Block]
    role: str = "user"
    recent: Sequence[Segment] = ()
    """opencode 2 keeps this much of it, if it lies in the tail of a compaction."""
    is_update: bool = False
    """Chat Completions gets this at the end of the user's message before it."""
    is_summary: bool = False
    has_tail: bool = False

    @property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(segment for block in self.blocks for segment in block.segments)

    @property
    def is_prompt(self) -> bool:
        return not self.is_summary and any(s.kind is Kind.PROMPT for s in self.segments)


class Result(NamedTuple):
    call: Json
    """This is the `tool_use` block that it answers."""
    content: Sequence[Json]
    is_error: bool = False
    has_failed: bool = False
    """A command that fails is no error to the provider."""
    recent: str = ""
    """opencode 2 writes it so in the tail of a compaction."""
    loaded: Sequence[str] = ()
    """opencode 1 appended these instruction files to it."""
    cleared: int = 0
    """opencode 1 has sent a stub in its place since this time."""


class Reply(NamedTuple):
    key: str
    model: Model
    blocks: Sequence[Json]
    results: Sequence[Result]
    usage: Usage | None = None
    reasoning_tokens: int = 0


Entry = Input | Reply


class View(NamedTuple):
    """The same entries are sent differently as these change."""

    generation: int
    model: Model
    cleared: int = 0
    """Results were last cleared at this time."""


def blocks_as_sent(reply: Reply, view: View) -> Sequence[Json]:
    """opencode 1 gives one model's thinking to another as plain text."""
    if view.generation > 1 or reply.model == view.model:
        return reply.blocks
    return [
        anthropic.text_block(block["thinking"]) if block["type"] == "thinking" else block
        for block in reply.blocks
        if block["type"] != "thinking" or block["thinking"].strip()
    ]


def result_as_sent(result: Result, view: View) -> Json:
    is_cleared = 0 < result.cleared <= view.cleared
    content = [anthropic.text_block(CLEARED)] if is_cleared else list(result.content)
    block = {"type": "tool_result", "tool_use_id": result.call["id"], "content": content}
    return block | {"is_error": True} if result.is_error else block


def call(id_: object, name: object, arguments: object) -> Json:
    return {
        "type": "tool_use",
        "id": as_text(id_),
        "name": as_text(name),
        "input": as_object(arguments),
    }


def has_failed(state: Json) -> bool:
    metadata = as_object(state.get("metadata"))
    return bool(metadata.get("exit")) or metadata.get("error") is True


def thinking(text: object, native: Json) -> Json:
    signature = as_text(native.get("signature"))
    block = {"type": "thinking", "thinking": as_text(text)}
    return block | {"signature": signature} if signature else block


def media(media_type: str, data: str) -> Json:
    """The data may come as a URL. One that points elsewhere leaves the size unknown."""
    inline = data.rpartition(";base64,")[2]
    source = {"type": "base64", "media_type": media_type, "data": "" if ":" in inline else inline}
    return {"type": "image" if media_type.startswith("image/") else "document", "source": source}


def usage(tokens: object, model: Model) -> Usage | None:
    """`input` leaves out the cache, and `output` leaves out reasoning."""
    counts = as_object(tokens)
    cache = as_object(counts.get("cache"))
    found = Usage(
        model=model.name,
        uncached=as_usage_count(counts.get("input")),
        cache_read=as_usage_count(cache.get("read")),
        cache_write=as_usage_count(cache.get("write")),
        output=as_usage_count(counts.get("output")) + reasoning_tokens(counts),
    )
    return found if found.input else None


def reasoning_tokens(tokens: object) -> int:
    return as_usage_count(as_object(tokens).get("reasoning"))
