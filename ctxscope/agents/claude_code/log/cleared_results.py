"""A microcompaction clears old tool results in place. The log keeps them, and names their ids."""

from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.wire.json_values import Json, as_object, as_text, as_texts

BOUNDARY = "microcompact_boundary"
STUB = "[Old tool result content cleared]"


def clears_any(records: list[Json]) -> bool:
    return any(record.get("subtype") == BOUNDARY for record in records)


def as_sent(records: list[Json]) -> list[Json]:
    """Return the records with each result that one of them clears cut to the client's stub."""
    if not clears_any(records):
        return records
    boundaries = [as_object(record.get("microcompactMetadata")) for record in records]
    calls = {id_ for facts in boundaries for id_ in as_texts(facts.get("compactedToolIds"))}
    gone = {id_ for facts in boundaries for id_ in as_texts(facts.get("clearedAttachmentUUIDs"))}
    return [
        _cleared(record, calls) if record.get("type") == "user" else record
        for record in records
        if record.get("subtype") != BOUNDARY and as_text(record.get("uuid")) not in gone
    ]


def _cleared(record: Json, calls: set[str]) -> Json:
    content = [
        {**block, "content": STUB} if as_text(block.get("tool_use_id")) in calls else block
        for block in content_of(record)
    ]
    return {**record, "message": {**as_object(record.get("message")), "content": content}}
