"""This module names the pieces of the unseen text at the start, as far as there is evidence."""

from collections.abc import Sequence

from ctxscope.agents.base import Log
from ctxscope.assembly.counting.count import CountedRequest
from ctxscope.assembly.repo.current_files import CurrentFiles
from ctxscope.model.document import UnseenPiece
from ctxscope.model.enums import Kind, Missing
from ctxscope.model.segment import BlockType
from ctxscope.model.text import one_line
from ctxscope.tokens.framing.base import MessageSizer
from ctxscope.tokens.framing.claude import ClaudeSizer
from ctxscope.wire.anthropic import TOOL_PREAMBLE_TOKENS


def pieces(
    log: Log, turn: int, request: CountedRequest, sizer: MessageSizer, files: CurrentFiles
) -> Sequence[UnseenPiece]:
    """The agent's own figures beat ours, which come from a usual size and from the disk."""
    head = request.unseen_head
    if not head:
        return ()
    if logged := log.unseen_head(turn):
        return logged
    missing = log.missing(turn)
    found = []
    schemas = (s for s in request.head.message.segments if s.block_type is BlockType.SCHEMA)
    if isinstance(sizer, ClaudeSizer) and (Missing.TOOLS in missing or any(schemas)):
        label = "Anthropic's preamble for tool use"
        found.append(UnseenPiece("tool-preamble", label, min(TOOL_PREAMBLE_TOKENS, head)))
    segments = (segment for counted in request.messages for segment in counted.message.segments)
    lacks_files = Missing.INSTRUCTION_FILES in missing and not any(
        segment.kind is Kind.INSTRUCTIONS for segment in segments
    )
    if lacks_files and files.setup:
        found += (
            UnseenPiece(
                file.id,
                f"{one_line(file.label)}, as it is on disk today",
                sizer.tokenizer.count_embedded(file.text),
            )
            for file in files.setup.loaded
            if file.kind is Kind.INSTRUCTIONS
        )
    return found
