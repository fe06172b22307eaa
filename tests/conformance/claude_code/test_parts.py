"""The parts of a turn are its request: all of it, once, in order."""

import json
from collections import deque

from tests.conformance.claude_code.bodies import blocks, without_cache_marks
from tests.conformance.claude_code.logs import LOGGED, document_of, for_each, request_of


def pieces(body):
    """A request in reading order: its strings, and the blocks that are no plain text."""
    for tool in body.get("tools", []):
        yield {"type": "schema", "tool": tool}
    yield from pieces_of(body.get("system", []))
    for message in body["messages"]:
        yield from pieces_of(message["content"])


def pieces_of(content):
    for block in blocks(content):
        if block["type"] == "tool_result":
            yield from pieces_of(block.get("content", ""))
        elif block["type"] in ("text", "thinking"):
            yield block[block["type"]]
        else:
            yield block


def take_string(texts, string, ref):
    if not string and texts and not texts[0]:
        texts.popleft()
    covered = 0
    while covered < len(string):
        assert texts, f"{ref}: no part holds {string[covered:][:200]!r}"
        text = texts.popleft()
        assert text == string[covered : covered + len(text)], ref
        covered += len(text)


def take_block(texts, block, ref):
    assert texts, f"{ref}: no part stands for a block of type {block['type']}"
    text = texts.popleft()
    if block["type"] == "schema":
        assert without_cache_marks(json.loads(text)) == block["tool"], ref
    elif block["type"] == "tool_use":
        assert json.loads(text) == block["input"], ref
    elif block["type"] == "image":
        assert not text, ref


@for_each(LOGGED)
def test_parts_cover_the_request_with_no_gap_or_overlap(turns):
    for ref in turns:
        parts = document_of(ref)["parts"]
        texts = deque(part["text"] for part in parts if part["kind"] != "unseen")
        for piece in pieces(without_cache_marks(request_of(ref))):
            (take_string if isinstance(piece, str) else take_block)(texts, piece, ref)
        assert not texts, f"{ref}: parts are left over"


@for_each(LOGGED)
def test_parts_add_up(turns):
    for ref in turns:
        document = document_of(ref)
        parts = document["parts"]
        position = 0
        for part in parts:
            assert part["start"] == position and part["tokens"] >= 0, (ref, part["label"])
            position += part["tokens"]
        assert position == max(document["total"], document["counted"]), ref
        assert position == sum(document["kinds"].values()), ref
        assert document["counted"] == sum(p["tokens"] for p in parts if p["kind"] != "unseen"), ref
        assert len({part["id"] for part in parts}) == len(parts), ref
