"""A log with no ledger holds its system prompt and tools in `prompt_snapshot` attachments."""

from bisect import bisect_left
from typing import NamedTuple

from ctxscope.agents.claude_code.log.index import Index
from ctxscope.agents.jsonl import ByteRange, JsonLines
from ctxscope.wire.anthropic import text_block
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts


class HeadRecords(NamedTuple):
    """These records hold one turn's system prompt and tools."""

    snapshot: ByteRange | None
    has_tools: bool
    loaded_tools: int
    """This many of the log's records of a loaded deferred tool apply."""


class Snapshots:
    def __init__(self, index: Index, file: JsonLines) -> None:
        self._index = index
        self._file = file

    def choose(self, offset: int) -> HeadRecords:
        """Choose for the request at `offset`.

        The log notes the tools only after the first reply.
        """
        snapshots = self._index.snapshots
        newest = max(bisect_left(snapshots, ((offset, 0), False)) - 1, 0)
        candidates = snapshots[newest : newest + 2]
        if not candidates:
            return HeadRecords(None, False, 0)
        span, has_tools = next(
            (candidate for candidate in candidates if candidate[1]), candidates[0]
        )
        return HeadRecords(span, has_tools, bisect_left(self._index.loaded_tools, (offset, 0)))

    def read(self, choice: HeadRecords) -> Json:
        """Return `system` and `tools`, as far as the log holds them."""
        if choice.snapshot is None:
            return {}
        spans = [choice.snapshot, *self._index.loaded_tools[: choice.loaded_tools]]
        snapshot, *loaded = (as_object(r.get("attachment")) for r in self._file.read(spans))
        prompt = "\n\n".join(as_texts(snapshot.get("systemPrompt")))
        system = [text_block(text) for text in (as_text(snapshot.get("cliPrefix")), prompt) if text]
        if not choice.has_tools:
            return {"system": system}
        tools = [as_object(t.get("schema")) or t for t in as_objects(snapshot.get("tools"))]
        tools += (entry for record in loaded for entry in as_objects(record.get("entries")))
        by_name = {as_text(tool.get("name")): tool for tool in tools}
        return {"system": system, "tools": list(by_name.values())}
