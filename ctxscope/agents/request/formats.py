"""This module gives the four request formats one interface, and tells which a body is in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ctxscope.agents.request import labels, validation
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.model.text import one_line
from ctxscope.wire import anthropic, chat_completions, gemini, responses
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text

_STORED_STATE = ("previous_response_id", "conversation", "cachedContent", "cached_content")
_PREAMBLE = Segment(
    id="tools:preamble",
    kind=Kind.TOOLS,
    label="Anthropic's preamble for tool use, not in the body",
    origin=Origin.AGENT,
    text="",
    block_type=BlockType.SIZED,
    extent=(anthropic.TOOL_PREAMBLE_TOKENS,),
)


class RequestFormat(NamedTuple):
    name: str
    usual_model: str
    head: Callable[[Json], Message]
    messages: Callable[[Sequence[Json]], Iterable[Message]]


def _anthropic_head(body: Json) -> Message:
    head = anthropic.head(body)
    if body.get("tools") and "claude" in (named_model(body) or ANTHROPIC.usual_model).lower():
        return head._replace(segments=(_PREAMBLE, *head.segments))
    return head


def _chat_messages(items: Sequence[Json]) -> Iterator[Message]:
    return labels.block_messages(chat_completions.in_blocks(items))


ANTHROPIC = RequestFormat(
    "Anthropic Messages", "claude-opus-5-5", _anthropic_head, labels.block_messages
)
CHAT = RequestFormat("OpenAI Chat Completions", "gpt-5", chat_completions.head, _chat_messages)
RESPONSES = RequestFormat("OpenAI Responses", "gpt-5", responses.head, responses.messages)
GEMINI = RequestFormat("Gemini", "gemini-2.5-pro", gemini.head, labels.part_messages)


def format_of(body: Json) -> RequestFormat:
    key = validation.conversation_key(body)
    if key != "messages":
        return GEMINI if key == "contents" else RESPONSES
    is_chat = chat_completions.recognises(body)
    if is_chat is None:  # Both read such a body alike, so only the assumed model is at stake.
        is_chat = "claude" not in named_model(body).lower()
    return CHAT if is_chat else ANTHROPIC


def named_model(body: Json) -> str:
    return one_line(as_text(body.get("model"))).removeprefix("models/")


def items_of(body: Json) -> list[Json]:
    key = validation.conversation_key(body)
    if not isinstance(text := body[key], str):
        return as_objects(body[key])
    content = (
        {"parts": [{"text": text}]} if key == "contents" else {"type": "message", "content": text}
    )
    return [{"role": "user", **content}]


def is_reply(item: Json) -> bool:
    return item.get("role") == "model" or responses.is_reply(item)


def assumption(body: Json, format_: RequestFormat) -> str | None:
    if named_model(body):
        return None
    fits_both = format_ is CHAT and chat_completions.recognises(body) is None
    also = f" (it also fits {ANTHROPIC.name})" if fits_both else ""
    return (
        f"read as {format_.name}{also}; the body names no model, so {format_.usual_model} "
        "is assumed unless --model is given"
    )


def stored_state(body: Json) -> list[str]:
    """Return the fields by which a body refers to text that the provider keeps."""
    found = [key for key in (*_STORED_STATE, "mcp_servers") if body.get(key)]
    if isinstance(body.get("prompt"), dict):
        found.append("prompt")
    if as_object(body.get("thread")).get("previous_message_id"):
        found.append("thread")
    if any(item.get("type") == "item_reference" for item in items_of(body)):
        found.append("item_reference")
    return found


def provider_tools(body: Json) -> list[str]:
    """List the tools that a body only names by type, whose definitions the provider writes."""
    types = (as_text(tool.get("type")) for tool in as_objects(body.get("tools")))
    return [
        one_line(type_) for type_ in types if type_ not in ("", "function", "custom", "namespace")
    ]
