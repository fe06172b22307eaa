"""This module joins records into wire messages as the client does, for logs with no ledger."""

from collections.abc import Iterator

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.facts import MessageLayout
from ctxscope.agents.claude_code.log import attachment_text
from ctxscope.agents.claude_code.log.unlogged_reminders import WORDING_KEY
from ctxscope.wire.anthropic import blocks, text_block
from ctxscope.wire.json_values import Json, as_object, as_text

_TOOL_LOADED = "Tool loaded."
_OWN_HOOK = "tool.call"
"""The client sends a nested AGENTS.md as the output of this hook."""
_THINKING = ("thinking", "redacted_thinking")
_JOINED_LIKE_PROMPTS = ("nested_memory", "file", "directory", "compact_file_reference")


def compose(records: list[Json], layout: MessageLayout) -> list[Json]:
    messages: list[Json] = []
    between: list[Json] = []
    for item in _with_replies_joined(records):
        if item.get("type") != "assistant":
            between.append(item)
        elif is_sent(content := content_of(item)):
            messages += _user_side(between, layout)
            messages.append({"role": "assistant", "content": _as_sent(content, item)})
            between = []
    return messages + _user_side(between, layout)


def content_of(record: Json) -> list[Json]:
    """Return the blocks of a user, assistant or local-command record."""
    holder = record if record.get("type") == "system" else as_object(record.get("message"))
    return blocks(holder.get("content"))


def is_sent(reply: list[Json]) -> bool:
    """Say a reply of nothing but thinking or blank text is left out of later requests."""
    return any(
        as_text(block.get("text")).strip() if block.get("type") == "text" else True
        for block in reply
        if block.get("type") not in _THINKING
    )


def joined_replies(records: list[Json]) -> Iterator[Json]:
    """Yield one assistant record for each reply, holding all of its blocks."""
    return (item for item in _with_replies_joined(records) if item.get("type") == "assistant")


def _with_replies_joined(records: list[Json]) -> list[Json]:
    items: list[Json] = []
    replies: dict[str, Json] = {}
    for record in records:
        if record.get("type") != "assistant":
            items.append(record)
            continue
        message = as_object(record.get("message"))
        key = as_text(message.get("id")) or as_text(record.get("uuid"))
        if key not in replies:
            replies[key] = {**record, "message": {**message, "id": key, "content": []}}
            items.append(replies[key])
        replies[key]["message"]["content"] += content_of(record)
    return items


def _as_sent(content: list[Json], record: Json) -> list[Json]:
    if facts.DROPS_BLANK_TEXT.holds(as_text(record.get("version"))):
        content = [b for b in content if b.get("type") != "text" or as_text(b.get("text")).strip()]
    return list(map(_without_plan, content))


def _without_plan(block: Json) -> Json:
    """The client copies the plan file into the logged call, but not into the one it sends."""
    arguments = as_object(block.get("input"))
    if block.get("name") == "ExitPlanMode" and "planFilePath" in arguments:
        sent = {
            key: value for key, value in arguments.items() if key not in ("plan", "planFilePath")
        }
        return {**block, "input": sent}
    return block


def _user_side(records: list[Json], layout: MessageLayout) -> list[Json]:
    """Return the messages between two replies."""
    apart: list[Json] = []
    content: list[Json] = []
    notices: list[str] = []
    for record in _attachments_raised(records):
        if record.get("type") != "attachment":
            _join(content, _user_blocks(record))
            continue
        texts = attachment_text.texts(record)
        kind = attachment_text.type_of(record)
        if layout is MessageLayout.FOLDED:
            for text in texts:
                if not (_may_fold(record, content) and _fold(content, text)):
                    content.append(text_block(text))
        elif record.get("renderedRole") == "system":
            notices += map(attachment_text.unwrapped, texts)
        elif kind in _JOINED_LIKE_PROMPTS:
            if kind == "file" and len(texts) > 1 and not content:
                apart.append({"role": "user", "content": [text_block(texts.pop(0))]})
            for text in texts:
                _join(content, [text_block(text)])
        else:
            content += map(text_block, texts)
        content += attachment_text.media(record)
    messages = [*apart, {"role": "user", "content": content}] if content else []
    return [*messages, {"role": "system", "content": "\n\n".join(notices)}] if notices else messages


def _attachments_raised(records: list[Json]) -> list[Json]:
    """Attachments move up to just after the last tool result before them, or to the top."""
    ordered: list[Json] = []
    landing = 0
    for record in records:
        if record.get("type") == "attachment":
            ordered.insert(landing, record)
            landing += 1
        elif content_of(record) and record.get("subtype") != "compact_boundary":
            ordered.append(record)
            if any(map(_is_result, content_of(record))):
                landing = len(ordered)
    return ordered


def _user_blocks(record: Json) -> list[Json]:
    content = content_of(record)
    return [*content, text_block(_TOOL_LOADED)] if any(map(_loads_tool, content)) else content


def _join(content: list[Json], more: list[Json]) -> None:
    """Append a record's blocks: tool results go first, and texts are kept apart by a line feed."""
    if content and content[-1].get("type") == "text" and more[0].get("type") == "text":
        content[-1] = text_block(as_text(content[-1].get("text")) + "\n")
    content += more
    if any(map(_is_result, more)):
        content.sort(key=lambda block: not _is_result(block))


def _may_fold(record: Json, content: list[Json]) -> bool:
    if "rendered" not in record or record.get("renderedBesideToolResult"):
        return False
    if WORDING_KEY in record:  # Such a client folds any reminder, but only into a plain string.
        return bool(content) and isinstance(content[-1].get("content"), str)
    hook = as_object(record.get("attachment"))
    return (
        not attachment_text.type_of(record).startswith("hook_")
        or hook.get("hookEvent") == "SessionStart"
        or hook.get("hookName") == _OWN_HOOK
    )


def _fold(content: list[Json], text: str) -> bool:
    """Append a text to the tool result that ends the message, if one does and can take it."""
    if not content or not _is_result(content[-1]) or _loads_tool(content[-1]):
        return False
    result = content[-1]
    inner = blocks(result.get("content"))
    last = as_text(inner.pop().get("text")) if inner and inner[-1].get("type") == "text" else ""
    joined = "\n\n".join(filter(None, (last.strip(), text.strip())))
    is_list = isinstance(result.get("content"), list)
    content[-1] = {**result, "content": [*inner, text_block(joined)] if is_list else joined}
    return True


def _is_result(block: Json) -> bool:
    return block.get("type") == "tool_result"


def _loads_tool(block: Json) -> bool:
    inner = blocks(block.get("content")) if _is_result(block) else []
    return any(piece.get("type") == "tool_reference" for piece in inner)
