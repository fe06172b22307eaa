"""This module says when each generation compacts, and what it keeps."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from ctxscope.agents.opencode import bodies, checkpoint, facts
from ctxscope.agents.opencode.entries import Entry, Input, View
from ctxscope.agents.opencode.labels import Labels
from ctxscope.agents.opencode.settings import Limits, Settings
from ctxscope.model.compaction import (
    ALWAYS_SENT,
    REPLACED_BY_SUMMARY,
    CompactionPlan,
    Fate,
    PartFate,
)
from ctxscope.model.document import Part, segment_id
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.wire.json_values import as_count, as_text, compact_json

_ASSUMED_SUMMARY = 1_000
_PERCENTAGE = re.compile(r"(\d{1,2}(?:\.\d{1,9})?)%")
_WHY_SUMMARISED = {
    Kind.RULES: "This comes back only when a file in its folder is read again.",
    Kind.SUMMARY: "The earlier summary is summarised again.",
    Kind.UNSEEN: "Unlogged text in the conversation goes with it.",
}


def threshold(generation: int, window: int, limits: Limits, settings: Settings) -> int | None:
    if settings.value("compaction", "auto") is False:
        return None
    most_input = min(limits.input, window) if limits.context in (0, window) else 0
    reserved = settings.value("compaction", "reserved")
    if generation == 1:
        output = min(limits.output or facts.MOST_OUTPUT, facts.MOST_OUTPUT)
        room = as_count(reserved) if reserved is not None else min(facts.MOST_RESERVED, output)
        return max(most_input - room if most_input else window - output, 0) or None
    size = most_input or window
    buffer = settings.value("compaction", "buffer")
    buffer = reserved if buffer is None else buffer
    if share := _PERCENTAGE.fullmatch(as_text(buffer)):
        buffer = round(size * float(share[1]) / 100)
    if isinstance(buffer, int) and 0 <= buffer < size:
        return size - buffer
    smallest = facts.SMALLEST_BUFFER if size >= 2 * facts.SMALLEST_BUFFER else 0
    return size - max(int(size * facts.BUFFER_SHARE), smallest)


def added_tokens(following: Iterable[Entry]) -> int:
    """opencode 2 adds its estimate of the results and inputs since the last reported size."""
    blocks = []
    for entry in following:
        if isinstance(entry, Input):
            blocks += [block.content for block in entry.blocks]
        else:
            blocks += [block for result in entry.results for block in result.content]
    return sum(_estimate(as_text(block.get("text"))) for block in blocks)


def tail(
    history: Sequence[Entry], view: View, usable: int, settings: Settings, labels: Labels
) -> list[Segment]:
    """Return the end of the conversation, as a compaction would leave it."""
    budget = settings.value("compaction", "preserve_recent_tokens")
    conversation = [e for e in history if not (isinstance(e, Input) and e.is_summary)]
    if view.generation == 1:
        usual = min(max(int(usable * facts.TAIL_SHARE), facts.SHORTEST_TAIL), facts.LONGEST_TAIL)
        turns = settings.value("compaction", "tail_turns")
        start = _whole_start(
            conversation, view, usual if budget is None else as_count(budget), turns
        )
        return [s for m in labels.messages(conversation[start:], view) for s in m.segments]
    budget = settings.value("compaction", "keep", "tokens") or budget
    written = [(e, text) for e in conversation if (text := checkpoint.as_recent(e, labels))]
    had_tail = any(isinstance(entry, Input) and entry.has_tail for entry in history)
    start = _recent_start(written, as_count(budget) or facts.RECENT_TOKENS, had_tail)
    return [segment for _, segments in written[start:] for segment in segments]


def _whole_start(history: Sequence[Entry], view: View, budget: int, turns: object) -> int:
    """opencode 1 keeps the newest messages that fit, unless all of them do."""
    sizes = [_estimate(compact_json(list(bodies.messages(e, view)))) for e in history]
    start = _first_that_fits(sizes, budget)
    if isinstance(turns, int):
        inputs = [at for at, entry in enumerate(history) if isinstance(entry, Input)]
        start = max(start, inputs[-turns:][0]) if turns > 0 and inputs else len(history)
    return start or len(history)


def _recent_start(
    written: Sequence[tuple[Entry, Sequence[Segment]]], budget: int, had_tail: bool
) -> int:
    """opencode 2 goes back from what fits to a prompt, but never to the first."""
    sizes = [_estimate("".join(segment.text for segment in segments)) for _, segments in written]
    fitting = _first_that_fits(sizes, budget)
    prompts = [
        at for at, (e, _) in enumerate(written) if at and isinstance(e, Input) and e.is_prompt
    ]
    earlier = [at for at in prompts if at <= fitting]
    return (earlier or prompts or [0 if had_tail else len(written)])[-1]


def _first_that_fits(sizes: Sequence[int], budget: int) -> int:
    return len(sizes) - sum(total <= budget for total in accumulate(reversed(sizes)))


def _estimate(text: str) -> int:
    return (len(text) + facts.CHARACTERS_A_TOKEN // 2) // facts.CHARACTERS_A_TOKEN


def compaction_plan(parts: Sequence[Part], kept: Iterable[Segment]) -> CompactionPlan:
    lengths: dict[str, int] = {}
    for segment in kept:
        lengths[segment.id] = lengths.get(segment.id, 0) + len(segment.text)
    newest = {part.path: part for part in parts if part.kind is Kind.INSTRUCTIONS}
    fates = tuple(
        _instructions_fate(part, is_newest=not part.path or newest[part.path] is part)
        if part.kind is Kind.INSTRUCTIONS
        else _fate(part, lengths)
        for part in parts
    )
    return CompactionPlan(fates, usual_summary=_ASSUMED_SUMMARY, reloaded_file="AGENTS.md")


def _instructions_fate(part: Part, is_newest: bool) -> PartFate:
    if not is_newest:
        return PartFate.summarised(part, "The file's newer text takes the place of this.")
    if part.role == "system":
        return PartFate.reloaded(part, "The agent writes this into the system prompt again.")
    return PartFate.kept(part, "This change moves into the system prompt.")


def _fate(part: Part, kept_lengths: Mapping[str, int]) -> PartFate:
    if part.role == "system" or part.is_unseen_head:
        return PartFate.kept(part, ALWAYS_SENT)
    length = kept_lengths.get(segment_id(part))
    if length is None:
        return PartFate.summarised(part, _WHY_SUMMARISED.get(part.kind, REPLACED_BY_SUMMARY))
    if length >= len(part.text) or not part.id.startswith("result:"):
        return PartFate.kept(part, "The newest part of the conversation stays.")
    why = f"A recent result is cut to {facts.RECENT_RESULT_CHARACTERS:,} characters."
    left = part.tokens * length // len(part.text)
    return PartFate(part=part, fate=Fate.CLEARED, why=why, tokens_after=left)
