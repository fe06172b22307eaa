"""This module says when Codex compacts, and what it keeps, sends again and drops."""

from collections.abc import Iterator, Sequence

from ctxscope.agents.codex import facts
from ctxscope.agents.codex.labels.instructions import NAME
from ctxscope.agents.codex.labels.messages import SKILL_BODY
from ctxscope.agents.codex.settings import Settings
from ctxscope.agents.codex.truncation import rough_tokens
from ctxscope.model.compaction import (
    ALWAYS_SENT,
    REPLACED_BY_SUMMARY,
    SENT_AGAIN,
    CompactionPlan,
    Fate,
    PartFate,
)
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind, Origin
from ctxscope.wire.json_values import as_count

_PROMPTS_KEPT = 64_000
_PROMPTS_KEPT_BY_OTHER_PROVIDERS = 20_000
_USUAL_SUMMARY = 3_000
"""OpenAI's summaries are encrypted. This is the median growth in unseen tokens at 13 real ones."""
_CONTEXT_KINDS = (Kind.INSTRUCTIONS, Kind.REMINDERS, Kind.SKILLS, Kind.TOOLS)


def threshold(window: int, settings: Settings) -> int:
    usual = window * facts.COMPACTS_AT_PERCENT // 100
    return min(as_count(settings.values.get("model_auto_compact_token_limit")) or usual, usual)


def compaction_plan(
    parts: Sequence[Part], reply_and_results: Sequence[Part], *, built_in_provider: bool
) -> CompactionPlan:
    budget = _PROMPTS_KEPT if built_in_provider else _PROMPTS_KEPT_BY_OTHER_PROVIDERS
    prompts = {part_fate.part.id: part_fate for part_fate in _prompts(parts, budget)}
    # The fresh context goes just before the last prompt, so every earlier one comes ahead of it.
    tokens_before = sum(part_fate.tokens_after for part_fate in list(prompts.values())[1:])
    newest = {(part.kind, part.path or part.label): part.entered for part in parts}
    part_fates = [
        prompts.get(part.id)
        or _other(part, part.entered == newest[part.kind, part.path or part.label], tokens_before)
        for part in parts
    ]
    part_fates += (
        PartFate.summarised(part, "No reply or tool output is kept.") for part in reply_and_results
    )
    return CompactionPlan(
        part_fates=tuple(part_fates), usual_summary=_USUAL_SUMMARY, reloaded_file=NAME
    )


def _prompts(parts: Sequence[Part], budget: int) -> Iterator[PartFate]:
    """The newest come first. The one that crosses the budget loses its middle, so it is unsafe."""
    left = budget
    messages = (p for p in parts if p.role == "user" and p.kind in (Kind.PROMPT, Kind.HISTORY))
    for part in reversed([part for part in messages if part.text]):
        size = rough_tokens(len(part.text.encode()))
        if size <= left:
            why = f"The newest prompts are kept, up to about {budget:,} tokens."
            yield PartFate.kept(part, why)
        else:
            why = "The middle of this prompt is cut." if left else "Only newer prompts are kept."
            yield PartFate(
                part=part, fate=Fate.SUMMARISED, why=why, tokens_after=part.tokens * left // size
            )
        left = max(left - size, 0)


def _other(part: Part, is_newest: bool, tokens_before: int) -> PartFate:
    is_context = part.kind in _CONTEXT_KINDS and part.origin is not Origin.TOOL
    is_head = part.kind is Kind.SYSTEM or part.is_tool_definition
    if part.is_unseen_head or (is_head and is_newest and part.role != "tool"):
        return PartFate.kept(part, ALWAYS_SENT)
    is_sent_once = part.id.startswith((SKILL_BODY, "turn_aborted", "image"))
    if not is_context or is_sent_once or part.is_tool_definition:
        return PartFate.summarised(part, REPLACED_BY_SUMMARY)
    if not is_newest:
        return PartFate.summarised(part, "A later copy has replaced this one.")
    if part.kind is Kind.INSTRUCTIONS and tokens_before:
        behind = f"{tokens_before:,} tokens of earlier prompts"
        why = f"This is sent again, but in the middle, behind {behind}."
        return PartFate.reloaded(part, why)
    return PartFate.reloaded(part, SENT_AGAIN)
