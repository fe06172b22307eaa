"""This module reads Anthropic's Messages format: its content blocks and its usage figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType, Message, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.usage import FIVE_MINUTES, ONE_HOUR, ServiceTier, Usage
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_usage_count
from ctxscope.wire.segments import (
    LABEL_LENGTH,
    display_text,
    image,
    one_string,
    pdf,
    tool_call,
    tool_result,
)

_US_ONLY_FACTOR = 1.1
_ANSWERING_PASSES = ("message", "fallback_message")

TOOL_PREAMBLE_TOKENS = 400
"""The provider adds about this much to a request with tools. See docs/agents/requests.md."""


class Labels(Protocol):
    """Labels tell what only the program that wrote a request knows about it.

    The segments returned for a text must spell that text exactly.
    """

    def text(self, text: str, role: str) -> Sequence[Segment]: ...

    def call(self, block: Json) -> ToolCall:
        """Return the facts of a `tool_use` block, or of the call that a `tool_result` answers."""

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        """Split one text of a tool result, given the label for what the tool itself wrote."""


def blocks(content: object) -> list[Json]:
    return [text_block(content)] if isinstance(content, str) else as_objects(content)


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def server_of(tool: str) -> str | None:
    """Return the MCP server in a name such as `mcp__github__create_issue`."""
    prefix, _, rest = tool.partition("__")
    return rest.partition("__")[0] if prefix == "mcp" else None


def head(request: Json) -> Message:
    """Return the tools and the system prompt, in the order the model reads them."""
    segments = [_schema(tool) for tool in as_objects(request.get("tools"))]
    texts = [well_formed(as_text(block.get("text"))) for block in blocks(request.get("system"))]
    main = max(texts, key=len, default="")
    segments += (
        Segment(
            id="system" if text is main else "system:extra",
            kind=Kind.SYSTEM,
            label="System prompt" if text is main else one_line(text, LABEL_LENGTH),
            origin=Origin.AGENT,
            text=text,
        )
        for text in texts
        if text
    )
    return Message(role="system", segments=tuple(segments))


def split(message: Json, key: str, labels: Labels) -> tuple[Segment, ...]:
    """Split a message into segments. `key` names it, for blocks with no id of their own."""
    role = as_text(message.get("role"))
    segments: list[Segment] = []
    for index, block in enumerate(blocks(message.get("content"))):
        kind = block.get("type")
        if kind == "tool_use":
            arguments = as_object(block.get("input"))
            segments.append(tool_call(labels.call(block), display_text(arguments), arguments))
        elif kind == "tool_result":
            segments += _result(block, labels)
        elif kind in ("tool_addition", "tool_removal"):
            segments.append(_tool_change(block))
        elif role == "assistant":
            segments.append(_reply_block(block, f"{key}:{index}"))
        elif kind == "text":
            segments += one_string(labels.text(well_formed(as_text(block.get("text"))), role))
        else:
            attached = Segment(
                id=f"{key}:{index}", kind=Kind.FILES, label="", origin=Origin.USER, text=""
            )
            segments.append(_other(block, attached))
    return tuple(segments)


def passes(usage: Json, model: str) -> tuple[tuple[Usage, ...], Usage]:
    """Return every billed pass of a request, and the one whose input was the document.

    With server-side iterations the top-level figures are sums, not a size.
    """
    iterations = as_objects(usage.get("iterations"))
    if not iterations:
        only = _with_searches(_pass(usage, usage, model), usage)
        return (only,), only
    fell_back = any(iteration.get("type") == "fallback_message" for iteration in iterations)
    billed = []
    own = None
    for iteration in iterations:
        one_pass = _pass(iteration, usage, as_text(iteration.get("model")) or model)
        if iteration.get("type") in _ANSWERING_PASSES or len(iterations) == 1:
            own = one_pass
        # A model that declines before it writes anything is not paid.
        if one_pass.output or not fell_back or iteration is iterations[-1]:
            billed.append(one_pass)
    billed[-1] = _with_searches(billed[-1], usage)
    return tuple(billed), own or _pass(usage, usage, model)


def size(usage: Json) -> int:
    """Return the input of the pass that was the document. Every reply asks, so this is quick."""
    if usage.get("iterations"):
        return passes(usage, "")[1].input
    return (
        as_usage_count(usage.get("input_tokens"))
        + as_usage_count(usage.get("cache_read_input_tokens"))
        + as_usage_count(usage.get("cache_creation_input_tokens"))
    )


def _with_searches(one_pass: Usage, usage: Json) -> Usage:
    searches = as_usage_count(as_object(usage.get("server_tool_use")).get("web_search_requests"))
    return replace(one_pass, web_searches=searches) if searches else one_pass


def _tier(usage: Json) -> ServiceTier:
    if usage.get("speed") == "fast":
        return ServiceTier.FAST
    return ServiceTier.BATCH if usage.get("service_tier") == "batch" else ServiceTier.STANDARD


def _pass(usage: Json, whole_request: Json, model: str) -> Usage:
    written = as_usage_count(usage.get("cache_creation_input_tokens"))
    by_lifetime = as_object(usage.get("cache_creation"))
    for_an_hour = min(as_usage_count(by_lifetime.get("ephemeral_1h_input_tokens")), written)
    return Usage(
        model=model,
        uncached=as_usage_count(usage.get("input_tokens")),
        cache_read=as_usage_count(usage.get("cache_read_input_tokens")),
        cache_write=written,
        cache_write_1h=for_an_hour,
        cache_lifetime=ONE_HOUR if for_an_hour else FIVE_MINUTES,
        output=as_usage_count(usage.get("output_tokens")),
        tier=_tier(whole_request),
        region_factor=_US_ONLY_FACTOR if whole_request.get("inference_geo") == "us" else 1,
    )


def _schema(tool: Json) -> Segment:
    name = one_line(as_text(tool.get("name")) or as_text(tool.get("type")))
    server = server_of(name)
    return Segment(
        id=f"tool:{name}",
        kind=Kind.TOOLS,
        label=name,
        origin=Origin.TOOL if server else Origin.AGENT,
        text=display_text({key: value for key, value in tool.items() if key != "cache_control"}),
        block_type=BlockType.SCHEMA,
        call=ToolCall(id="", tool=name, server=server),
    )


def _tool_change(block: Json) -> Segment:
    """Label a tool that a message adds or removes. Without a definition, it is only named."""
    tool = as_object(block.get("tool"))
    if definition := as_object(tool.get("definition")):
        return _schema(definition)
    name = one_line(as_text(tool.get("name")))
    change = "added" if block.get("type") == "tool_addition" else "removed"
    return Segment(
        id=f"tool-{change}:{name}",
        kind=Kind.TOOLS,
        label=f"Tool {change}: {name}",
        origin=Origin.AGENT,
        text=display_text(tool),
        changes_tools=True,
    )


def _result(block: Json, labels: Labels) -> Iterator[Segment]:
    call = labels.call(block)
    if block.get("is_error"):
        call = call._replace(failed=True)
    own = tool_result(call)
    for inner in blocks(block.get("content")) or [text_block("")]:
        if inner.get("type") == "text":
            yield from one_string(labels.result(well_formed(as_text(inner.get("text"))), own))
        else:
            yield _other(inner, own)._replace(changes_tools=inner.get("type") == "tool_reference")


def _reply_block(block: Json, id_: str) -> Segment:
    reply = Segment(id=id_, kind=Kind.HISTORY, label="", origin=Origin.MODEL, text="")
    kind = block.get("type")
    if kind == "text":
        text = well_formed(as_text(block.get("text")))
        return reply._replace(label=f"Reply: {one_line(text, LABEL_LENGTH)}", text=text)
    if kind not in ("thinking", "redacted_thinking"):
        return _other(block, reply)
    if text := well_formed(as_text(block.get("thinking"))):
        label = f"Thinking: {one_line(text, LABEL_LENGTH)}"
        return reply._replace(label=label, text=text, block_type=BlockType.THINKING)
    encrypted = as_text(block.get("signature")) or as_text(block.get("data"))
    return reply._replace(
        label="Thinking (hidden)",
        block_type=BlockType.HIDDEN_THINKING,
        extent=(len(encrypted),),
    )


def _other(block: Json, like: Segment) -> Segment:
    """Label an image or a document. A block of an unknown type is kept as its JSON."""
    kind = as_text(block.get("type"))
    source = as_object(block.get("source"))
    data = as_text(source.get("data"))
    if kind == "image":
        return image(data, like)
    if kind == "document" and source.get("type") == "base64":
        return pdf(data, like)
    text = well_formed(data) if kind == "document" and data else display_text(block)
    return like._replace(label=like.label or one_line(kind) or "Unknown block", text=text)
