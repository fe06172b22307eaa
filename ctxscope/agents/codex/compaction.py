"""What Codex keeps, sends again and drops when it compacts."""

from collections.abc import Iterator, Sequence

from ctxscope.agents.codex.instructions import NAME
from ctxscope.agents.codex.labels import SKILL_BODY
from ctxscope.agents.codex.truncation import rough_tokens
from ctxscope.model.compaction import Fate, Outcome, Outlook
from ctxscope.model.document import Part
from ctxscope.model.vocabulary import Kind, Origin

_PROMPTS_KEPT, _PROMPTS_KEPT_BY_OTHER_PROVIDERS = 64_000, 20_000
_USUAL_SUMMARY = 2_000
"""An allowance, not a measurement: OpenAI's summaries are encrypted."""
_CONTEXT_KINDS = (Kind.INSTRUCTIONS, Kind.REMINDERS, Kind.SKILLS, Kind.TOOLS)


def outlook(
    parts: Sequence[Part], aftermath: Sequence[Part], *, built_in_provider: bool
) -> Outlook:
    budget = _PROMPTS_KEPT if built_in_provider else _PROMPTS_KEPT_BY_OTHER_PROVIDERS
    prompts = {outcome.part.id: outcome for outcome in _prompts(parts, budget)}
    # The fresh context goes just before the last prompt, so every earlier one comes ahead of it.
    ahead = sum(outcome.returning for outcome in list(prompts.values())[1:])
    newest = {(part.kind, part.path or part.label): part.entered for part in parts}
    outcomes = [
        prompts.get(part.id)
        or _other(part, part.entered == newest[part.kind, part.path or part.label], ahead)
        for part in parts
    ]
    outcomes += (_gone(part, "no reply or tool output is kept") for part in aftermath)
    return Outlook(outcomes=tuple(outcomes), usual_summary=_USUAL_SUMMARY, durable_file=NAME)


def _gone(part: Part, why: str) -> Outcome:
    return Outcome(part=part, fate=Fate.SUMMARISED, why=why, returning=0)


def _prompts(parts: Sequence[Part], budget: int) -> Iterator[Outcome]:
    """Newest first. The one that crosses the budget loses its middle, so nothing in it is safe."""
    left = budget
    for part in (part for part in reversed(parts) if part.typed):
        size = rough_tokens(len(part.text.encode()))
        if size <= left:
            why = f"the newest prompts are kept, up to about {budget:,} tokens"
            yield Outcome(part=part, fate=Fate.KEPT, why=why, returning=part.tokens)
        else:
            why = "loses its middle" if left else "is older than the prompts that are kept"
            yield Outcome(
                part=part, fate=Fate.SUMMARISED, why=why, returning=part.tokens * left // size
            )
        left = max(left - size, 0)


def _other(part: Part, is_newest: bool, ahead: int) -> Outcome:
    is_context = part.kind in _CONTEXT_KINDS and part.origin is not Origin.TOOL
    is_head = part.kind is Kind.SYSTEM or part.id.startswith("tool:")
    if part.id == "unseen" or (is_head and is_newest and part.role != "tool"):
        return Outcome(
            part=part, fate=Fate.KEPT, why="is sent with every request", returning=part.tokens
        )
    if not is_context or part.id.startswith((SKILL_BODY, "tool:", "turn_aborted", "image")):
        return _gone(part, "is replaced by the summary")
    if not is_newest:
        return _gone(part, "is a copy that a later one superseded")
    why = "is sent again"
    if part.kind is Kind.INSTRUCTIONS and ahead:
        why = f"is sent again, but moves to the middle, behind {ahead:,} tokens of earlier prompts"
    return Outcome(part=part, fate=Fate.RELOADED, why=why, returning=part.tokens)
