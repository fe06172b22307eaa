"""What Claude Code keeps, sends again and summarises when it compacts."""

from collections.abc import Iterator, Sequence

from ctxscope.agents.claude_code import models
from ctxscope.agents.claude_code.attachments import PREAMBLE, SKILL_BODY, STANDING
from ctxscope.model.compaction import Fate, Outcome, Outlook
from ctxscope.model.document import Part, segment_id
from ctxscope.model.vocabulary import Kind

_USUAL_SUMMARY = 4_400
_FILES_ATTACHED, _LARGEST_FILE = 5, 5_000
_CHARACTERS_A_TOKEN = 5
"""The client sizes a file roughly, so only one that is large by both measures is ruled out."""
_SKILL_CHARACTERS, _ALL_SKILLS_CHARACTERS = 20_000, 100_000

_SUMMARISED = {
    Kind.RULES: "lapses until one of its paths is touched again",
    Kind.PROMPT: "even the prompt being worked on is summarised",
    Kind.SUMMARY: "is summarised again",
    Kind.TOOL_OUTPUT: "is not cleared first, but goes with the history",
    Kind.UNSEEN: "entered with the history, and goes with it",
}


def outlook(parts: Sequence[Part], aftermath: Sequence[Part], version: str) -> Outlook:
    has_earlier_round = any(part.role == "assistant" for part in parts)
    keeps_round = has_earlier_round and models.keeps_last_round(version)
    kept, replaced = (aftermath, parts) if keeps_round else ((), [*parts, *aftermath])
    returning = {
        outcome.part.id: outcome
        for outcome in (*_standing(replaced), *_skills(replaced, kept), *_files(replaced, kept))
    }
    outcomes = [returning.get(part.id) or _plain(part) for part in replaced]
    outcomes += (_whole(part, Fate.KEPT, "the last reply and its results stay") for part in kept)
    return Outlook(outcomes=tuple(outcomes), usual_summary=_USUAL_SUMMARY, durable_file="CLAUDE.md")


def _whole(part: Part, fate: Fate, why: str) -> Outcome:
    return Outcome(part=part, fate=fate, why=why, returning=part.tokens)


def _gone(part: Part, why: str) -> Outcome:
    return Outcome(part=part, fate=Fate.SUMMARISED, why=why, returning=0)


def _plain(part: Part) -> Outcome:
    if part.kind is Kind.SYSTEM or part.id.startswith("tool:"):
        return _whole(part, Fate.KEPT, "is sent with every request")
    if part.id == "unseen":
        return _whole(part, Fate.KEPT, "comes before the history, and is taken to stay")
    return _gone(part, _SUMMARISED.get(part.kind, "is replaced by the summary"))


def _standing(parts: Sequence[Part]) -> Iterator[Outcome]:
    """What a conversation starts with is made anew, once."""
    newest = {part.path: part for part in parts if part.kind is Kind.INSTRUCTIONS}
    for part in parts:
        name = segment_id(part)
        if part.kind is Kind.INSTRUCTIONS:
            if newest[part.path] is part:
                yield _whole(part, Fate.RELOADED, "is read from disk again")
            else:
                yield _gone(part, "is an older copy of a file that is read again")
        elif name in (*STANDING, PREAMBLE) or name.startswith(("skill:", "subagent:", "mcp:")):
            yield _whole(part, Fate.RELOADED, "is sent again")


def _skills(parts: Sequence[Part], kept: Sequence[Part]) -> Iterator[Outcome]:
    """Invoked skills come back newest first, each cut short, until an allowance is spent."""
    seen, allowance = {part.label for part in kept}, _ALL_SKILLS_CHARACTERS
    for part in reversed(parts):
        if not part.id.startswith(SKILL_BODY) or part.label in seen:
            continue
        seen.add(part.label)
        length = min(len(part.text), _SKILL_CHARACTERS)
        if length > allowance:
            yield _gone(part, "newer skills use up the allowance for invoked skills")
            continue
        allowance -= length
        is_cut = length < len(part.text)
        why = f"its first {length:,} characters are sent again" if is_cut else "is sent again"
        returning = part.tokens * length // max(len(part.text), 1)
        yield Outcome(part=part, fate=Fate.RELOADED, why=why, returning=returning)


def _files(parts: Sequence[Part], kept: Sequence[Part]) -> Iterator[Outcome]:
    """The client chooses by modification time. Lacking those, the last read are expected back."""
    seen, slots = {part.path for part in kept if part.kind is Kind.FILES}, _FILES_ATTACHED
    for part in reversed(parts):
        if part.kind is not Kind.FILES or not part.path or not part.call:
            continue
        is_newest = part.path not in seen
        seen.add(part.path)
        slots -= is_newest
        if min(part.tokens, len(part.text) // _CHARACTERS_A_TOKEN) > _LARGEST_FILE:
            yield _gone(part, "is too large to be attached again")
        else:
            why = f"the {_FILES_ATTACHED} files changed last on disk are attached again"
            returning = (
                part.tokens if is_newest and slots >= 0 and part.tokens <= _LARGEST_FILE else 0
            )
            yield Outcome(part=part, fate=Fate.MAYBE, why=why, returning=returning)
