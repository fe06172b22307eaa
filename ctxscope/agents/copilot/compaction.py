"""This module says when Copilot CLI compacts, and what it keeps."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from ctxscope.agents.copilot import facts
from ctxscope.model.compaction import (
    ALWAYS_SENT,
    REPLACED_BY_SUMMARY,
    CompactionPlan,
    Fate,
    PartFate,
)
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind

_CUT_MARK = "...<truncated>..."
_WHY_SUMMARISED = {
    Kind.RULES: "A compaction or a resume drops this. Only a read after a resume brings it back.",
    Kind.SKILLS: "Only the newest skill keeps its text.",
    Kind.SUMMARY: "The earlier summary is summarised again.",
    Kind.UNSEEN: "Unlogged text in the conversation goes with it.",
}


def threshold(window: int) -> int:
    return round(window * facts.COMPACTS_AT_SHARE)


def kept_prompts(prompts: Sequence[str]) -> list[str | None]:
    """Return what is left of each prompt, which is None if it is left out."""
    if len(prompts) < 2 or sum(map(len, prompts)) <= facts.PROMPT_CHARACTERS_KEPT:
        return [_cut(prompt, facts.PROMPT_CHARACTERS_KEPT) for prompt in prompts]
    first, *later = prompts
    room = facts.PROMPT_CHARACTERS_KEPT - facts.FIRST_PROMPT_CHARACTERS_KEPT
    fitting = max(sum(total <= room for total in accumulate(map(len, reversed(later)))), 1)
    return [
        _cut(first, facts.FIRST_PROMPT_CHARACTERS_KEPT),
        *[None] * (len(later) - fitting),
        *(_cut(prompt, room) for prompt in later[-fitting:]),
    ]


def compaction_plan(parts: Sequence[Part], reply_and_results: Sequence[Part]) -> CompactionPlan:
    every = [*parts, *reply_and_results]
    special = {fate.part.id: fate for fate in (*_prompts(every), *_newest_skill(every))}
    return CompactionPlan(
        part_fates=tuple(special.get(part.id) or _usual_fate(part) for part in every),
        usual_summary=facts.PROFILE.summary,
        reloaded_file=".github/copilot-instructions.md",
    )


def _cut(prompt: str, room: int) -> str:
    return prompt if len(prompt) <= room else prompt[: room - len(_CUT_MARK)] + _CUT_MARK


def _prompts(parts: Sequence[Part]) -> Iterator[PartFate]:
    typed = [part for part in parts if part.typed]
    limit = f"{facts.PROMPT_CHARACTERS_KEPT:,} characters"
    for part, kept in zip(typed, kept_prompts([part.text for part in typed]), strict=True):
        if kept == part.text:
            yield PartFate.kept(part, f"Prompts are kept word for word, up to {limit} in all.")
        else:
            yield PartFate(
                part=part,
                fate=Fate.SUMMARISED,
                why=f"Past {limit}, only the first prompt's start and the newest are kept.",
                tokens_after=part.tokens * len(kept or "") // len(part.text),
            )


def _newest_skill(parts: Sequence[Part]) -> Iterator[PartFate]:
    bodies = [part for part in parts if part.kind is Kind.SKILLS and part.role != "system"]
    why = "The newest skill keeps its text, unless it is invoked during the prompt that compacts."
    return (PartFate.kept(part, why) for part in bodies[-1:])


def _usual_fate(part: Part) -> PartFate:
    if part.role == "system" or part.is_unseen_head:
        return PartFate.kept(part, ALWAYS_SENT)
    return PartFate.summarised(part, _WHY_SUMMARISED.get(part.kind, REPLACED_BY_SUMMARY))
