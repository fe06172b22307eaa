"""This module fits a chat to a template that refuses it, and finds what a template omits."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ctxscope.wire.chat_template.chat import BREAK, Chat
from ctxscope.wire.json_values import Json, as_object, to_display_json

_SYSTEM_ROLES = ("system", "developer")
_PROBE = "ctxscopeprobe"


def _one_system_message(chat: Chat) -> Chat:
    messages = [
        {**message, "role": "user" if at else "system"}
        if message["role"] in _SYSTEM_ROLES
        else message
        for at, message in enumerate(chat.messages)
    ]
    return chat._replace(messages=messages)


def _no_system_message(chat: Chat) -> Chat:
    messages = [
        m if m["role"] not in _SYSTEM_ROLES else {**m, "role": "user"} for m in chat.messages
    ]
    return chat._replace(messages=messages)


def _tools_as_text(chat: Chat) -> Chat:
    listed = "\n".join(map(to_display_json, chat.tools))
    messages = [{"role": "user", "content": listed}] if listed else []
    has_system = bool(chat.messages) and chat.messages[0]["role"] == "system"
    for message in chat.messages:
        calls = (to_display_json(call["function"]) for call in message.get("tool_calls", ()))
        texts = filter(None, (message.get("thinking"), message["content"], *calls))
        role = message["role"] if message["role"] in ("system", "assistant") else "user"
        messages.append({"role": role, "content": BREAK.join(texts)})
    if listed and has_system:
        messages[:2] = messages[1], messages[0]
    return chat._replace(messages=messages, tools=[])


def _alternating(chat: Chat) -> Chat:
    messages: list[Json] = []
    for (role, is_plain), run in groupby(chat.messages, key=lambda m: (m["role"], len(m) == 2)):
        if is_plain:
            messages.append({"role": role, "content": BREAK.join(m["content"] for m in run)})
        else:
            messages += run
    return chat._replace(messages=messages)


_SIMPLIFICATIONS: tuple[tuple[Callable[[Chat], Chat], str], ...] = (
    (_one_system_message, "only the first message is sent as system, and later ones as user"),
    (_tools_as_text, "tools, calls, results and reasoning are sent as plain messages"),
    (_no_system_message, "the system prompt is sent as user"),
)


def attempts(chat: Chat) -> Iterator[tuple[Chat, list[str]]]:
    """Yield the chat as it is, and then ever plainer forms of it, each with what was changed."""
    yield chat, []
    changes: list[str] = []
    for simplify, change in _SIMPLIFICATIONS:
        if (plainer := simplify(chat)) != chat:
            chat = plainer
            changes = [*changes, change]
            yield chat, changes
        if (joined := _alternating(chat)) != chat:
            yield joined, [*changes, "neighbouring messages of one role are joined"]


def left_out(chat: Chat, render: Callable[[Chat], str]) -> dict[str, int]:
    """Count what the template omits. Stand-ins are rendered, as it may trim or escape a text."""
    kinds: list[str] = []

    def probe(kind: str) -> str:
        kinds.append(kind)
        return f"{_PROBE}{len(kinds) - 1}_"

    def renamed(holder: Json, kind: str) -> Json:
        return {**holder, "function": {**as_object(holder.get("function")), "name": probe(kind)}}

    def probed(message: Json) -> Json:
        new = dict(message)
        if message["content"]:
            role = message["role"]
            new["content"] = probe("tool result" if role == "tool" else f"{role} message")
        if "thinking" in message:
            new["thinking"] = new["reasoning_content"] = probe("reasoning block")
        if "tool_calls" in message:
            new["tool_calls"] = [renamed(call, "tool call") for call in message["tool_calls"]]
        return new

    tools = [renamed(tool, "tool definition") for tool in chat.tools]
    text = render(Chat([probed(message) for message in chat.messages], tools))
    found = {piece.partition("_")[0] for piece in text.split(_PROBE)[1:]}
    return Counter(kind for at, kind in enumerate(kinds) if str(at) not in found)


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """Return a JSON value with each of its strings changed."""
    if isinstance(value, dict):
        return {change(key): rewritten(item, change) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [rewritten(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
