"""This module says when Claude Code compacts, and what it keeps, sends again and summarises."""

from collections.abc import Iterator, Sequence

from ctxscope.agents.claude_code import facts, models
from ctxscope.agents.claude_code.labels.attachments import PREAMBLE, SENT_AT_START, SKILL_BODY
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.model.compaction import (
    ALWAYS_SENT,
    REPLACED_BY_SUMMARY,
    SENT_AGAIN,
    CompactionPlan,
    Fate,
    PartFate,
)
from ctxscope.model.document import Part, segment_id
from ctxscope.model.enums import Kind
from ctxscope.wire.json_values import as_count, as_object

_USUAL_SUMMARY = 4_400
_FILES_ATTACHED = 5
_LARGEST_FILE = 5_000
_CHARACTERS_A_TOKEN = 5
"""The client sizes a file roughly, so only one that is large by both measures is ruled out."""
_SKILL_CHARACTERS = 20_000
_ALL_SKILLS_CHARACTERS = 100_000

_WHY_SUMMARISED = {
    Kind.RULES: "A rule is gone until one of its paths is touched again.",
    Kind.PROMPT: "The summary replaces even the prompt being worked on.",
    Kind.SUMMARY: "The earlier summary is summarised again.",
    Kind.TOOL_OUTPUT: "The summary replaces tool output too.",
    Kind.UNSEEN: "Unlogged text in the conversation goes with it.",
}


def threshold(
    model: str, window: int, version: str, settings: Settings, logged_window: int = 0
) -> int | None:
    """`logged_window` is the window at which the client's `/context` said that it compacts."""
    is_off = settings.is_on("DISABLE_AUTO_COMPACT") or settings.is_on("DISABLE_COMPACT")
    if is_off or settings.value("autoCompactEnabled") is False:
        return None
    percent = settings.number("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
    if chosen := logged_window or _chosen_window(model, settings):
        window = min(window, max(chosen, facts.SMALLEST_COMPACTION_WINDOW))
    elif models.compacts_only_on_error(model, window, version):
        return None
    elif not percent and models.native_window(model):
        is_early = facts.COMPACTS_LONG_WINDOWS_EARLY.holds(version)
        window = min(window, facts.LONG_COMPACTION_WINDOW) if is_early else window
    reserves = (tokens for since, tokens in facts.OUTPUT_RESERVES if since.holds(version))
    reserve = next(reserves, facts.OUTPUT_RESERVES[-1][1])
    usable = window - min(settings.number("CLAUDE_CODE_MAX_OUTPUT_TOKENS") or reserve, reserve)
    size = int(min(usable - facts.MARGIN, usable * (percent or 100) / 100))
    return size if size > 0 else None


def _chosen_window(model: str, settings: Settings) -> int:
    """In each file, a model's own setting replaces the general one. `auto` asks for the default."""
    if chosen := settings.number("CLAUDE_CODE_AUTO_COMPACT_WINDOW"):
        return int(chosen)
    name = models.canonical_name(model)
    for layer in settings.layers:
        by_model = as_object(layer.get("modelSettings"))
        own = (as_object(v) for key, v in by_model.items() if models.canonical_name(key) == name)
        for table in (*own, layer):
            if "autoCompactWindow" in table:
                return as_count(table["autoCompactWindow"])
    return 0


def compaction_plan(
    parts: Sequence[Part], reply_and_results: Sequence[Part], version: str
) -> CompactionPlan:
    has_earlier_round = any(part.role == "assistant" for part in parts)
    keeps_round = has_earlier_round and facts.KEEPS_LAST_ROUND.holds(version)
    kept, replaced = (
        (reply_and_results, parts) if keeps_round else ((), [*parts, *reply_and_results])
    )
    files = _named_files if facts.ONLY_NAMES_FILES_AFTER_COMPACTING.holds(version) else _files
    returning = {
        part_fate.part.id: part_fate
        for part_fate in (
            *_sent_at_start(replaced),
            *_skills(replaced, kept),
            *files(replaced, kept),
        )
    }
    part_fates = [returning.get(part.id) or _default_fate(part) for part in replaced]
    part_fates += (PartFate.kept(part, "The last reply and its results stay.") for part in kept)
    return CompactionPlan(
        part_fates=tuple(part_fates), usual_summary=_USUAL_SUMMARY, reloaded_file="CLAUDE.md"
    )


def _default_fate(part: Part) -> PartFate:
    if part.kind is Kind.SYSTEM or part.is_tool_definition:
        return PartFate.kept(part, ALWAYS_SENT)
    if part.is_unseen_head:
        return PartFate.kept(part, "Unlogged text ahead of the conversation probably stays.")
    return PartFate.summarised(part, _WHY_SUMMARISED.get(part.kind, REPLACED_BY_SUMMARY))


def _sent_at_start(parts: Sequence[Part]) -> Iterator[PartFate]:
    """The client makes anew, once, whatever a conversation starts with."""
    newest = {part.path: part for part in parts if part.kind is Kind.INSTRUCTIONS}
    for part in parts:
        name = segment_id(part)
        if part.kind is Kind.INSTRUCTIONS:
            if newest[part.path] is part:
                yield PartFate.reloaded(part, "The agent reads the file from disk again.")
            else:
                yield PartFate.summarised(part, "Only the newest copy of the file comes back.")
        elif name in (*SENT_AT_START, PREAMBLE) or name.startswith(("skill:", "subagent:", "mcp:")):
            yield PartFate.reloaded(part, SENT_AGAIN)


def _skills(parts: Sequence[Part], kept: Sequence[Part]) -> Iterator[PartFate]:
    """Invoked skills come back newest first, each cut short, until an allowance is spent."""
    seen = {part.label for part in kept}
    allowance = _ALL_SKILLS_CHARACTERS
    for part in reversed(parts):
        if not part.id.startswith(SKILL_BODY) or part.label in seen:
            continue
        seen.add(part.label)
        length = min(len(part.text), _SKILL_CHARACTERS)
        if length > allowance:
            yield PartFate.summarised(part, "Newer skills use up the room for invoked skills.")
            continue
        allowance -= length
        is_cut = length < len(part.text)
        why = f"Its first {length:,} characters are sent again." if is_cut else SENT_AGAIN
        tokens_after = part.tokens * length // max(len(part.text), 1)
        yield PartFate(part=part, fate=Fate.RELOADED, why=why, tokens_after=tokens_after)


def _named_files(parts: Sequence[Part], kept: Sequence[Part]) -> Iterator[PartFate]:
    why = f"No file comes back. The agent only names {_FILES_ATTACHED} of them, to read again."
    return (PartFate.summarised(part, why) for part in parts if part.kind is Kind.FILES)


def _files(parts: Sequence[Part], kept: Sequence[Part]) -> Iterator[PartFate]:
    """The client chooses by modification time. Lacking those, the last read are expected back."""
    seen = {part.path for part in kept if part.kind is Kind.FILES}
    slots = _FILES_ATTACHED
    for part in reversed(parts):
        if part.kind is not Kind.FILES or not part.path or not part.call:
            continue
        is_newest = part.path not in seen
        seen.add(part.path)
        if is_newest:
            slots -= 1
        if min(part.tokens, len(part.text) // _CHARACTERS_A_TOKEN) > _LARGEST_FILE:
            yield PartFate.summarised(part, "The file is too large to be attached again.")
        else:
            why = f"At most {_FILES_ATTACHED} of these files come back: those edited last."
            tokens_after = (
                part.tokens if is_newest and slots >= 0 and part.tokens <= _LARGEST_FILE else 0
            )
            yield PartFate(part=part, fate=Fate.MAYBE, why=why, tokens_after=tokens_after)
