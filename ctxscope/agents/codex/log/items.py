"""This module reads indexed items back, as Codex sends them and not as it stores them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.agents.codex import truncation
from ctxscope.agents.codex.labels.messages import PASSTHROUGH
from ctxscope.agents.codex.log.index import Item
from ctxscope.wire import responses
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, parse

_NEEDING_OUTPUT = ("function_call", "custom_tool_call")


def read(items: Sequence[Item]) -> tuple[list[Json], list[str]]:
    """Return the items, with an answer for any call that was interrupted, and a name for each."""
    stored = list(_stored(items))
    answered = {responses.call_id(item) for item in stored if responses.is_result(item)}
    sent = []
    names = []
    for item, indexed in zip(stored, items, strict=True):
        sent.append(item)
        names.append(indexed.name)
        if item.get("type") in _NEEDING_OUTPUT and responses.call_id(item) not in answered:
            output = {"type": f"{item['type']}_output", "call_id": item.get("call_id")}
            sent.append({**output, "output": "aborted"})
            names.append(f"{indexed.name}+")
    return sent, names


def message(role: str, text: str) -> Json:
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def on_the_wire(item: Json, *, inline_tools: bool, built_in_provider: bool) -> Json:
    sent = {key: value for key, value in item.items() if built_in_provider or key != PASSTHROUGH}
    for key in ("content", "output"):
        if inline_tools and isinstance(sent.get(key), list):
            sent[key] = [
                {k: v for k, v in part.items() if k != "detail"} for part in as_objects(sent[key])
            ]
    return sent


def _in_plain_text(output: object) -> object:
    """Older clients store a patch's result as JSON, and send it as text."""
    if not isinstance(output, str) or not output.startswith('{"output":'):
        return output
    try:
        stored = as_object(parse(output.encode(errors="replace")))
    except ValueError:
        return output
    metadata = as_object(stored.get("metadata"))
    code, seconds = metadata.get("exit_code"), metadata.get("duration_seconds")
    if not isinstance(seconds, int | float):
        return output
    printed = as_text(stored.get("output"))
    return f"Exit code: {code}\nWall time: {seconds:g} seconds\nOutput:\n{printed}"


def _stored(items: Sequence[Item]) -> Iterator[Json]:
    for file, run in groupby(items, key=lambda item: item.file):
        wanted = list(run)
        spans = list(dict.fromkeys(item.span for item in wanted))
        records = dict(zip(spans, file.read(spans), strict=True))
        for item in wanted:
            payload = as_object(records[item.span].get("payload"))
            if item.position is not None:
                payload = as_objects(payload.get("replacement_history"))[item.position]
            elif item.type == "compacted":
                payload = message("user", as_text(payload.get("message")))
                payload[PASSTHROUGH] = {"content_item_kinds": ["compaction.summary"]}
            if item.type == "custom_tool_call_output":
                payload = {**payload, "output": _in_plain_text(payload.get("output"))}
            if item.limit and "output" in payload:
                payload = {**payload, "output": truncation.as_sent(payload["output"], item.limit)}
            yield payload
