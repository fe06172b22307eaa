"""This module reads OpenAI's Responses format, and makes messages of its items."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType, Message, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.anthropic import server_of
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, to_display_json
from ctxscope.wire.segments import (
    LABEL_LENGTH,
    display_text,
    image,
    one_string,
    tool_call,
    tool_result,
)

_TOOL_LISTS = ("additional_tools", "tool_search_output")
_SUMMARIES = ("compaction", "compaction_summary")


class Labels:
    """These label a request of unknown make. An agent overrides what it knows better."""

    def text(self, text: str, item: Json, position: int, id_: str) -> Sequence[Segment]:
        """Return the segments that spell one text of an input message."""
        if item.get("role") in ("system", "developer"):
            return [system_prompt(text)]
        return [prompt(text, id_)]

    def call(self, item: Json) -> ToolCall:
        tool = one_line(
            as_text(item.get("name")) or as_text(item.get("type")).removesuffix("_call")
        )
        server = server_of(as_text(item.get("namespace")) or tool)
        return ToolCall(id=call_id(item), tool=tool, server=server)

    def result(self, own: Segment) -> Segment:
        return own


def is_reply(item: Json) -> bool:
    """Say whether the model wrote an item."""
    kind = as_text(item.get("type"))
    return item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def is_result(item: Json) -> bool:
    return as_text(item.get("type")).endswith("_output")


def call_id(item: Json) -> str:
    return one_line(as_text(item.get("call_id") or item.get("id")))


def contents(value: object) -> list[Json]:
    return [{"type": "input_text", "text": value}] if isinstance(value, str) else as_objects(value)


def text_of(item: Json) -> str:
    texts = (as_text(content.get("text")) for content in contents(item.get("content")))
    return well_formed("".join(texts))


def system_prompt(text: str) -> Segment:
    return Segment(
        id="system", kind=Kind.SYSTEM, label="System prompt", origin=Origin.AGENT, text=text
    )


def prompt(text: str, id_: str) -> Segment:
    label = f"You: {one_line(text, LABEL_LENGTH)}"
    return Segment(id=id_, kind=Kind.PROMPT, label=label, origin=Origin.USER, text=text, typed=True)


def head(request: Json) -> Message:
    instructions = well_formed(as_text(request.get("instructions")))
    system = [system_prompt(instructions)] if instructions else []
    return Message(role="system", segments=(*schemas(request.get("tools")), *system))


def schemas(tools: object, namespace: str = "") -> Iterator[Segment]:
    for tool in as_objects(tools):
        name = one_line(as_text(tool.get("name")) or as_text(tool.get("type")))
        if tool.get("type") == "namespace" and not namespace:
            yield from schemas(tool.get("tools"), name or "functions")
            continue
        server = server_of(namespace) or server_of(name)
        label = name if namespace in ("", "functions") else f"{namespace}.{name}"
        yield Segment(
            id=f"tool:{label}",
            kind=Kind.TOOLS,
            label=label,
            origin=Origin.TOOL if server else Origin.AGENT,
            text=display_text(tool),
            block_type=BlockType.SCHEMA,
            call=ToolCall(id="", tool=name, server=server),
        )


def messages(
    items: Sequence[Json], labels: Labels | None = None, names: Sequence[str] = ()
) -> list[Message]:
    """The items of one reply make one message. `names` are ids for items that have none."""
    labels = labels or Labels()
    calls: dict[str, ToolCall] = {}
    found: list[Message] = []
    named = zip(items, names or map(str, range(len(items))), strict=True)
    for by_model, run in groupby(named, key=lambda pair: is_reply(pair[0])):
        if not by_model:
            found += [_input(item, _id(item, name), labels, calls) for item, name in run]
            continue
        segments = [s for item, name in run for s in _reply(item, _id(item, name), labels)]
        calls.update((segment.call.id, segment.call) for segment in segments if segment.call)
        found.append(Message(role="assistant", segments=tuple(segments)))
    return found


def _id(item: Json, name: str) -> str:
    return f"message:{one_line(as_text(item.get('id'))) or name}"


def _reply(item: Json, id_: str, labels: Labels) -> Iterator[Segment]:
    own = Segment(id=id_, kind=Kind.HISTORY, label="", origin=Origin.MODEL, text="")
    if item.get("type") == "reasoning":
        summary = text_of({"content": item.get("summary")}) + text_of(item)
        extent = (len(as_text(item.get("encrypted_content"))),)
        yield own._replace(
            label="Reasoning (hidden)",
            text=summary,
            block_type=BlockType.HIDDEN_THINKING,
            extent=extent,
        )
    elif item.get("role") == "assistant":
        text = text_of(item)
        yield own._replace(label=f"Reply: {one_line(text, LABEL_LENGTH)}", text=text)
    else:
        given = next((item[key] for key in ("arguments", "input", "action") if key in item), "")
        yield tool_call(labels.call(item), display_text(given), {})


def _input(item: Json, id_: str, labels: Labels, calls: dict[str, ToolCall]) -> Message:
    kind = as_text(item.get("type"))
    role = one_line(as_text(item.get("role"))) or ("tool" if is_result(item) else "user")
    segments: Sequence[Segment]
    if kind in _TOOL_LISTS:
        segments = list(schemas(item.get("tools")))
    elif is_result(item):
        call = calls.get(call_id(item)) or ToolCall(id=call_id(item), tool="tool")
        segments = [labels.result(segment) for segment in _result(item, call)]
    elif kind in _SUMMARIES:
        label = "Compaction summary (encrypted, so its size is unseen)"
        segments = [
            Segment(
                id=id_,
                kind=Kind.SUMMARY,
                label=label,
                origin=Origin.MODEL,
                text="",
                block_type=BlockType.SIZED,
                extent=(0,),
            )
        ]
    elif "content" in item:
        segments = list(_message(item, id_, labels))
    else:
        segments = [
            _other(
                item, Segment(id=id_, kind=Kind.REMINDERS, label="", origin=Origin.AGENT, text="")
            )
        ]
    return Message(role=role, segments=tuple(segments))


def _message(item: Json, id_: str, labels: Labels) -> Iterator[Segment]:
    for position, content in enumerate(contents(item.get("content"))):
        if "text" not in content:
            yield _other(
                content, Segment(id=id_, kind=Kind.FILES, label="", origin=Origin.USER, text="")
            )
            continue
        pieces = labels.text(well_formed(as_text(content["text"])), item, position, id_)
        yield from one_string(pieces)


def _result(item: Json, call: ToolCall) -> Iterator[Segment]:
    own = tool_result(call)
    output = item.get("output")
    pieces = contents(to_display_json(output) if isinstance(output, dict) else output)
    for content in pieces or [{"text": ""}]:
        if "text" in content:
            yield own._replace(text=well_formed(as_text(content["text"])))
        else:
            yield _other(content, own)


def _other(content: Json, like: Segment) -> Segment:
    """Label an image or encrypted content. Content of an unknown type is kept as its JSON."""
    kind = one_line(as_text(content.get("type")))
    if kind == "input_image":
        url = content.get("image_url")
        data = (as_text(url) or as_text(as_object(url).get("url"))).partition("base64,")[2]
        detail = as_text(content.get("detail") or as_object(url).get("detail"))
        return image(data, like._replace(label=like.label or "Image"), detail)
    if kind == "encrypted_content":
        return like._replace(
            kind=Kind.HISTORY,
            origin=Origin.MODEL,
            label="Encrypted text, of unseen size",
            block_type=BlockType.SIZED,
            extent=(0,),
        )
    return like._replace(label=like.label or kind or "Unknown item", text=display_text(content))
