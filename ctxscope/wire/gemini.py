"""This module reads Google's GenerateContent format as segments."""

from collections.abc import Iterator, Sequence

from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType, Message, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text
from ctxscope.wire.segments import (
    LABEL_LENGTH,
    display_text,
    image,
    one_string,
    pdf,
    tool_call,
    tool_result,
)


class Labels:
    """These labels use only what a request says. The agent that wrote it may override them.

    The segments returned for a text must spell that text exactly.
    """

    def text(self, text: str, key: str) -> Sequence[Segment]:
        """Split a text of the user's turn. `key` names its part."""
        label = f"Prompt: {one_line(text, LABEL_LENGTH)}"
        return [
            Segment(
                id=key, kind=Kind.PROMPT, label=label, origin=Origin.USER, text=text, typed=True
            )
        ]

    def call(self, function: Json, key: str) -> ToolCall:
        """Describe a `functionCall`, or the call that a `functionResponse` answers."""
        return ToolCall(
            id=one_line(as_text(function.get("id"))) or key,
            tool=one_line(as_text(function.get("name"))),
        )

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        """Split the text of a result, given the label for what the tool itself wrote."""
        return [own._replace(text=text)]


def parts_of(content: object) -> list[Json]:
    """Return a string, one part, or a list of either, as a list of parts."""
    items = content if isinstance(content, list) else [content]
    return as_objects([{"text": item} if isinstance(item, str) else item for item in items])


def head(request: Json) -> Message:
    """Return the tools and the system instruction, each part of which is one segment."""
    tools = parts_of(request.get("tools"))
    system = _field(request, "systemInstruction", "system_instruction")
    parts = parts_of(as_object(system).get("parts", system))
    texts = [well_formed(text) for part in parts if (text := as_text(part.get("text")))]
    segments = [schema for tool in tools for schema in _schemas(tool)]
    segments += (
        Segment(id="system", kind=Kind.SYSTEM, label="System prompt", origin=Origin.AGENT, text=t)
        for t in texts
    )
    return Message(role="system", segments=tuple(segments))


def messages(contents: object, labels: Labels | None = None) -> Sequence[Message]:
    """Return each of `contents` as a message, named by its place."""
    return [
        message(content if "parts" in content else {"parts": [content]}, f"message:{at}", labels)
        for at, content in enumerate(parts_of(contents))
    ]


def message(content: Json, key: str, labels: Labels | None = None) -> Message:
    """`key` names the message, for parts with no id of their own."""
    is_reply = content.get("role") == "model"
    labels = labels or Labels()
    segments = (
        segment
        for index, part in enumerate(parts_of(content.get("parts")))
        for segment in _split(part, f"{key}:{index}", is_reply, labels)
    )
    return Message(role="assistant" if is_reply else "user", segments=tuple(segments))


def _field(holder: Json, camel: str, snake: str) -> object:
    """The API takes each name in both spellings."""
    return holder.get(camel, holder.get(snake))


def _schemas(tool: Json) -> Iterator[Segment]:
    functions = parts_of(_field(tool, "functionDeclarations", "function_declarations"))
    named = [(as_text(function.get("name")), function) for function in functions]
    named += ((key, {key: value}) for key, value in tool.items() if not key.startswith("function"))
    for name, schema in named:
        yield Segment(
            id=f"tool:{one_line(name)}",
            kind=Kind.TOOLS,
            label=one_line(name),
            origin=Origin.AGENT,
            text=display_text(schema),
            block_type=BlockType.SCHEMA,
            call=ToolCall(id="", tool=one_line(name)),
        )


def _split(part: Json, key: str, is_reply: bool, labels: Labels) -> Sequence[Segment]:
    if function := as_object(_field(part, "functionCall", "function_call")):
        arguments = as_object(function.get("args"))
        return [tool_call(labels.call(function, key), display_text(arguments), arguments)]
    if function := as_object(_field(part, "functionResponse", "function_response")):
        return _result(function, labels.call(function, key), labels)
    kind, origin = (Kind.HISTORY, Origin.MODEL) if is_reply else (Kind.FILES, Origin.USER)
    plain = Segment(id=key, kind=kind, label="", origin=origin, text="")
    if not isinstance(part.get("text"), str):
        return [_other(part, plain)]
    text = well_formed(part["text"])
    if not is_reply:
        return one_string(labels.text(text, key))
    name, block_type = (
        ("Thinking", BlockType.THINKING) if part.get("thought") else ("Reply", BlockType.TEXT)
    )
    return [
        plain._replace(
            label=f"{name}: {one_line(text, LABEL_LENGTH)}", text=text, block_type=block_type
        )
    ]


def _result(function: Json, call: ToolCall, labels: Labels) -> list[Segment]:
    response = function.get("response", "")
    fields = as_object(response)
    if fields.get("error"):
        call = call._replace(failed=True)
    if fields.keys() in ({"output"}, {"error"}):
        (response,) = fields.values()
    own = tool_result(call)
    attached = (_other(part, own) for part in as_objects(function.get("parts")))
    return [*one_string(labels.result(display_text(response), own)), *attached]


def _other(part: Json, like: Segment) -> Segment:
    """Label media, which is never counted as its base64. Any other part is kept as its JSON."""
    inline = as_object(_field(part, "inlineData", "inline_data"))
    if not inline:
        name = one_line(next(iter(part), "")) or "Empty part"
        return like._replace(label=like.label or name, text=display_text(part))
    kind = as_text(_field(inline, "mimeType", "mime_type"))
    data = as_text(inline.get("data"))
    if kind.startswith("image/"):
        return image(data, like)
    if kind == "application/pdf":
        return pdf(data, like)
    return like._replace(
        label=f"Attachment {one_line(kind)}, not counted", block_type=BlockType.TEXT
    )
