"""This module turns the content of one logged message into the blocks that are sent."""

import re
from collections.abc import Iterator

from ctxscope.agents.pi.log.index import name_of
from ctxscope.agents.pi.models import Format, Model
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import Json, as_object, as_text

_NOT_IN_A_CALL_ID = re.compile(r"[^A-Za-z0-9_-]")
_NO_IMAGES = "image omitted: model does not support images)"


def call_id(logged: object, model: Model) -> str:
    """The log joins the two ids that OpenAI's Responses gives a call."""
    if model.format is Format.RESPONSES:
        return as_text(logged).partition("|")[0]
    if model.format is Format.CHAT and "|" not in as_text(logged):
        return as_text(logged)
    return _NOT_IN_A_CALL_ID.sub("_", as_text(logged))[:64]


def said(content: object, model: Model, in_place_of_images: str = f"({_NO_IMAGES}") -> list[Json]:
    found: list[Json] = []
    for block in anthropic.blocks(content):
        if block.get("type") != "image":
            found.append(text_block(as_text(block.get("text"))))
        elif model.takes_images:
            media, data = as_text(block.get("mimeType")), as_text(block.get("data"))
            source = {"type": "base64", "media_type": media, "data": data}
            found.append({"type": "image", "source": source})
        elif found[-1:] != [text_block(in_place_of_images)]:
            found.append(text_block(in_place_of_images))
    return found


def result(message: Json, model: Model) -> tuple[Json, list[Json]]:
    """Return a result, and the images that must follow it in a message of their own."""
    content = said(message.get("content"), model, f"(tool {_NO_IMAGES}")
    images = [block for block in content if block["type"] == "image"]
    text = "\n".join(block["text"] for block in content if block["type"] == "text")
    if not text.strip() and (images or model.format is not Format.MESSAGES):
        text = "(see attached image)" if images else "(no tool output)"
    is_apart = model.format is Format.CHAT
    block = {
        "type": "tool_result",
        "tool_use_id": call_id(message.get("toolCallId"), model),
        "content": [text_block(text), *images] if images and not is_apart else text,
        "is_error": message.get("isError") is True,
    }
    return block, images if is_apart else []


def reply(message: Json, model: Model) -> Iterator[Json]:
    """Thinking goes back only to the model that wrote it."""
    for block in anthropic.blocks(message.get("content")):
        if block.get("type") == "toolCall":
            yield {
                "type": "tool_use",
                "id": call_id(block.get("id"), model),
                "name": as_text(block.get("name")),
                "input": as_object(block.get("arguments")),
            }
        elif block.get("type") == "thinking" and name_of(message) == model.name:
            yield from _thinking(block, model)
        elif (text := as_text(block.get("text"))).strip():
            yield text_block(text)


def shell_text(run: Json) -> str:
    output, code = as_text(run.get("output")), run.get("exitCode")
    text = f"Ran `{as_text(run.get('command'))}`\n"
    text += f"```\n{output}\n```" if output else "(no output)"
    if run.get("cancelled"):
        text += "\n\n(command cancelled)"
    elif code:
        text += f"\n\nCommand exited with code {code}"
    if run.get("truncated"):
        whole = as_text(run.get("fullOutputPath"))
        text += f"\n\n[Output truncated{f'. Full output: {whole}' if whole else ''}]"
    return text


def _thinking(block: Json, model: Model) -> Iterator[Json]:
    text, signature = as_text(block.get("thinking")), as_text(block.get("thinkingSignature"))
    if model.format is Format.RESPONSES:
        # The signature is the provider's whole item, and the text is only its summary.
        if signature:
            item = chat_completions.arguments(signature)
            yield {"type": "thinking", "signature": item.get("encrypted_content"), "item": item}
    elif block.get("redacted") and model.format is Format.MESSAGES:
        yield {"type": "redacted_thinking", "data": signature}
    elif signature and (text.strip() or model.format is Format.MESSAGES):
        yield {"type": "thinking", "thinking": text, "signature": signature}
    elif text.strip() and model.name.api == "anthropic-messages":
        yield text_block(text)
