"""This module holds the sizes of the vendor's own text, which ctxscope does not ship.

Each is what ctxscope counts in the first request that Claude Code 2.1.358 sends with `-p` from
an empty repository.
"""

from collections.abc import Iterable

from ctxscope.agents.claude_code import models
from ctxscope.agents.claude_code.labels.attachments import MEMORY_HEADING, PREAMBLE
from ctxscope.agents.planning import size_only_segment
from ctxscope.model.enums import Kind
from ctxscope.model.segment import BlockType, Message, Segment, ToolCall

_COLUMNS = ("opus", "sonnet", "haiku", "4.8", "4.7", "older", "other")
_TOKENS = {
    "tool:Agent": (1767, 1767, 1767, 1771, 3501, 2558, 1345),
    "tool:Bash": (1430, 1430, 1430, 1430, 4414, 3199, 1072),
    "tool:Edit": (341, 341, 341, 341, 572, 435, 267),
    "tool:ListAgents": (636, 636, 636, 636, 636, 485, 515),
    "tool:Read": (734, 734, 734, 734, 1001, 760, 592),
    "tool:ReportFindings": (929, 929, 929, 929, 929, 687, 716),
    "tool:ScheduleWakeup": (1721, 1721, 1721, 1721, 1721, 1224, 1214),
    "tool:Skill": (614, 614, 614, 616, 616, 447, 460),
    "tool:ToolSearch": (524, 524, 524, 528, 528, 380, 388),
    "tool:Workflow": (2056, 2056, 2056, 2058, 2058, 1488, 1511),
    "tool:DeferredToolPlaceholder": (80, 80, 80, 80, 80, 53, 53),
    "tool:Write": (229, 229, 229, 229, 353, 268, 178),
    "system:extra": (27, 27, 27, 27, 27, 15, 16),
    "system": (2236, 2581, 2962, 2169, 8722, 6367, 1602),
    "session_context": (175, 175, 175, 175, 176, 136, 134),
    "remote_session_change": (209, 211, 210, 209, 210, 148, 143),
    "environment": (263, 263, 264, 264, 277, 207, 199),
    "model": (52, 56, 54, 52, 68, 52, 11),
    "deferred_tools_delta": (153, 153, 153, 153, 195, 124, 92),
    "subagent:claude": (49, 49, 49, 49, 48, 35, 35),
    "subagent:Explore": (196, 196, 196, 196, 277, 190, 121),
    "subagent:general-purpose": (88, 88, 88, 88, 87, 65, 67),
    "subagent:Plan": (137, 137, 137, 137, 136, 89, 78),
    "subagent:statusline-setup": (41, 41, 41, 41, 41, 27, 29),
    "agent_listing_delta": (38, 38, 38, 38, 45, 33, 28),
    "skill:dataviz": (497, 497, 497, 497, 509, 346, 365),
    "skill:update-config": (235, 235, 235, 235, 234, 168, 168),
    "skill:keybindings-help": (99, 99, 99, 99, 98, 68, 64),
    "skill:code-review": (354, 354, 354, 354, 353, 272, 285),
    "skill:simplify": (67, 67, 67, 67, 66, 45, 46),
    "skill:fewer-permission-prompts": (69, 69, 69, 69, 68, 47, 42),
    "skill:loop": (132, 132, 132, 132, 131, 97, 100),
    "skill:claude-api": (489, 489, 489, 489, 488, 374, 350),
    "skill:workflow-authoring": (78, 78, 78, 78, 77, 53, 55),
    "skill:run": (113, 113, 113, 113, 112, 85, 89),
    "skill:plugin-authoring": (97, 97, 97, 97, 96, 69, 74),
    "skill:init": (26, 26, 26, 26, 25, 16, 18),
    "skill:security-review": (23, 23, 23, 23, 22, 17, 19),
    "total_tokens_reminder": (0, 0, 22, 22, 39, 29, 0),
    "date": (13, 13, 13, 13, 30, 25, 12),
    PREAMBLE: (66, 66, 66, 66, 66, 40, 38),
}
SHORTENED_SKILLS = ("init", "security-review")
_NOTICES = (
    "environment", "model", "deferred_tools_delta", "total_tokens_reminder", "session_context",
    "date", "remote_session_change",
)  # fmt: skip


class VendorSizes:
    def __init__(self, model: str) -> None:
        column = _COLUMNS.index(_column(model))
        self._tokens = {id_: sizes[column] for id_, sizes in _TOKENS.items()}

    def sends(self, id_: str) -> bool:
        return self._tokens[id_] > 0

    def head(self) -> Message:
        tools = (id_.removeprefix("tool:") for id_ in self._tokens if id_.startswith("tool:"))
        segments = [
            self._own(f"tool:{name}", Kind.TOOLS, name)._replace(call=ToolCall(id="", tool=name))
            for name in tools
        ]
        segments.append(self._own("system:extra", Kind.SYSTEM, "Identity line"))
        segments.append(self._own("system", Kind.SYSTEM, "System prompt"))
        return Message(role="system", segments=tuple(segments))

    def sized(self, segments: Iterable[Segment]) -> tuple[Segment, ...]:
        """Return one message's segments, with a size in place of each stand-in."""
        done: list[Segment] = []
        for segment in segments:
            opens_a_block = segment.id == "instructions" and not segment.continues
            if opens_a_block and MEMORY_HEADING not in segment.text:
                done.append(self._size(segment._replace(id=PREAMBLE), PREAMBLE))
            if id_ := _stands_for(segment):
                segment = self._size(segment, id_)
            elif done and done[-1].block_type is BlockType.SIZED:
                # A string is counted whole, which one with a hole in it cannot be.
                segment = segment._replace(continues=False)
            done.append(segment)
        return tuple(done)

    def _own(self, id_: str, kind: Kind, label: str) -> Segment:
        return size_only_segment(id_, kind, label, self._tokens[id_])

    def _size(self, segment: Segment, id_: str) -> Segment:
        extent = (self._tokens[id_],)
        return segment._replace(text="", block_type=BlockType.SIZED, extent=extent, continues=False)


def _stands_for(segment: Segment) -> str | None:
    if segment.block_type is BlockType.SIZED:
        return segment.id
    is_closing = segment.id == "agent_listing_delta" and "…" in segment.text
    name = segment.id.partition(":")[0]
    return name if is_closing or name in _NOTICES else None


def _column(model: str) -> str:
    """Layout and tokenizer go with the generation. In the newest, each family has its prompt."""
    known = models.generation(model)
    if known and known <= (4, 8):
        return {(4, 8): "4.8", (4, 7): "4.7"}.get(known, "older")
    family = next((name for name in ("opus", "sonnet", "haiku") if name in model.lower()), None)
    return family or ("opus" if known else "other")
