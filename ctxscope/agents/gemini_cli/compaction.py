"""This module says when Gemini CLI compresses, and what it clears, summarises and keeps."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ctxscope.agents.gemini_cli import facts
from ctxscope.agents.gemini_cli.labels import CLEARED, COLLAPSED, DISCOVERED, SESSION_CONTEXT
from ctxscope.agents.gemini_cli.settings import Settings
from ctxscope.model.compaction import (
    ALWAYS_SENT,
    REPLACED_BY_SUMMARY,
    CompactionPlan,
    Fate,
    PartFate,
)
from ctxscope.model.document import Part
from ctxscope.model.enums import Kind

_ASSUMED_SUMMARY = 1_000
_STUB = 800
_STUB_TOKENS = 250

_WHY_SUMMARISED = {
    Kind.RULES: "This comes back only after a restart, when its folder is touched.",
    Kind.SUMMARY: "The earlier summary is summarised again.",
    Kind.UNSEEN: "Unlogged text in the conversation goes with it.",
}


def threshold(window: int, settings: Settings) -> int:
    share = settings.value("model", "compressionThreshold")
    if isinstance(share, int | float) and 0 < share <= 1:
        return round(window * share)
    return round(window * facts.COMPRESSES_AT_SHARE)


def compaction_plan(parts: Sequence[Part], reply_and_results: Sequence[Part]) -> CompactionPlan:
    """The client acts before it adds the newest results, so those are never touched."""
    cleared = {part.id for result in _cleared(parts) for part in result}
    collapsed = {part.id for part in _collapsed(parts, reply_and_results, cleared)}
    reply = [part for part in reply_and_results if part.role == "assistant"]
    history = [
        part for part in (*parts, *reply) if part.role != "system" and not part.is_unseen_head
    ]
    summarised = {part.id for part in history[: _tail_start(history, cleared)]}
    part_fates = (
        _collapse(part, part.id in summarised)
        if part.id in collapsed
        else _fate(part, part.id in cleared, part.id in summarised, bool(summarised))
        for part in (*parts, *reply_and_results)
    )
    return CompactionPlan(
        part_fates=tuple(part_fates),
        usual_summary=_ASSUMED_SUMMARY if summarised else 0,
        reloaded_file="GEMINI.md",
        clears_results=True,
    )


def _fate(part: Part, is_cleared: bool, is_old: bool, compresses: bool) -> PartFate:
    if part.role == "system" or part.is_unseen_head:
        return PartFate.kept(part, ALWAYS_SENT)
    if part.kind is Kind.INSTRUCTIONS or part.id.startswith(SESSION_CONTEXT):
        return PartFate.reloaded(part, "The agent sends this again, in a new session context.")
    if is_cleared:
        return PartFate(
            part=part,
            fate=Fate.CLEARED,
            why="Old tool results are cut to a stub, whatever their size.",
            tokens_after=0 if is_old or not part.call else min(_STUB_TOKENS, part.tokens),
        )
    if is_old:
        return PartFate.summarised(part, _WHY_SUMMARISED.get(part.kind, REPLACED_BY_SUMMARY))
    if compresses:
        return PartFate.kept(part, "The newest part of the conversation stays as it is.")
    return PartFate.kept(part, "The history is only cut at a later prompt, and there is none.")


def _collapse(part: Part, is_old: bool) -> PartFate:
    why = f"In a large history, old tool results are cut to {facts.COLLAPSED_BYTES:,} bytes."
    left = 0 if is_old else part.tokens * facts.COLLAPSED_BYTES // _bytes(part)
    return PartFate(part=part, fate=Fate.CLEARED, why=why, tokens_after=left)


def _collapsed(parts: Sequence[Part], newest: Sequence[Part], cleared: set[str]) -> Iterator[Part]:
    """The client collapses after it clears, and spares the newest results and some reads."""
    history = [*parts, *(part for part in newest if part.role == "assistant")]
    size = sum(_stub_size(part) if part.id in cleared else _bytes(part) for part in history)
    if size < facts.COLLAPSES_FROM_BYTES:
        return
    results = [part for part in reversed(parts) if part.id.startswith("result:")]
    spared_turns = list(dict.fromkeys(part.entered for part in results))[
        : facts.NEWEST_RESULT_MESSAGES_SPARED
    ]
    room = facts.READ_BYTES_SPARED
    for part in results:
        if part.entered in spared_turns or part.id in cleared or COLLAPSED in part.text[-200:]:
            continue
        if part.call and part.call.tool in facts.READING_TOOLS and _bytes(part) <= room:
            room -= _bytes(part)
        elif len(part.text.encode()) > facts.COLLAPSED_BYTES:
            yield part


def _bytes(part: Part) -> int:
    text = json.dumps(part.text, ensure_ascii=False) if part.call else part.text
    return len(text.encode())


def _results(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """Yield each result that may be cleared, with the context files that were appended to it."""
    result: list[Part] = []
    for part in parts:
        if result and (part.kind is Kind.RULES or part.id.startswith(DISCOVERED)):
            result.append(part)
            continue
        if result:
            yield result
        tool = part.call.tool if part.call and part.id.startswith("result:") else None
        is_open = tool and tool not in facts.NEVER_CLEARED and not part.text.startswith(CLEARED)
        result = [part] if is_open else []
    if result:
        yield result


def _cleared(parts: Sequence[Part]) -> list[list[Part]]:
    newest_first = list(_results(parts))[::-1]
    sizes = [sum(map(_characters, result)) for result in newest_first]
    old = [
        (result, size)
        for result, size, total in zip(newest_first, sizes, accumulate(sizes), strict=True)
        if total > facts.TOKENS_SPARED_FROM_CLEARING * facts.CHARACTERS_A_TOKEN
    ]
    if sum(size for _, size in old) < facts.TOKENS_WORTH_CLEARING * facts.CHARACTERS_A_TOKEN:
        return []
    return [result for result, size in old if size > _STUB]


def _tail_start(history: Sequence[Part], cleared: set[str]) -> int:
    """Find the first prompt past the summarised share, or else the end of a finished answer."""
    sizes = [_stub_size(part) if part.id in cleared else _characters(part) for part in history]
    before = [0, *accumulate(sizes)]
    spoken = [at for at, part in enumerate(history) if part.role]
    prompts = [
        at
        for previous, at in pairwise(spoken)
        if history[previous].role == "assistant" and history[at].typed
    ]
    if late := [at for at in prompts if before[at] >= before[-1] * facts.SUMMARISED_SHARE]:
        return late[0]
    if history and history[-1].role == "assistant" and not history[-1].call:
        return len(history)
    return prompts[-1] if prompts else 0


def _stub_size(part: Part) -> int:
    """A cleared result leaves a stub, and the files appended to it leave nothing."""
    return _STUB if part.call else 0


def _characters(part: Part) -> int:
    return len(json.dumps(part.text, ensure_ascii=False))
