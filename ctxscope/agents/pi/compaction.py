"""This module says what pi summarises when it compacts, and what it keeps."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.agents.pi import facts
from ctxscope.agents.pi.labels.system_prompt import UPDATE_ID
from ctxscope.model.compaction import ALWAYS_SENT, REPLACED_BY_SUMMARY, CompactionPlan, PartFate
from ctxscope.model.document import Part, segment_id
from ctxscope.model.enums import Kind

_WHY_SUMMARISED = {
    Kind.SUMMARY: "The earlier summary is summarised again.",
    Kind.UNSEEN: "Unlogged text in the conversation goes with it.",
    Kind.PROMPT: "The cut falls after this prompt, so even it is left only in the summary.",
}


def compaction_plan(parts: Sequence[Part], kept_tokens: int) -> CompactionPlan:
    history = [part for part in parts if part.role != "system" and not part.is_unseen_head]
    summarised = {part.id for message in _summarised(history, kept_tokens) for part in message}
    newest = {
        segment_id(part): part
        for part in parts
        if part.role == "system" and (part.path or part.call)
    }

    def fate(part: Part) -> PartFate:
        if part.id in summarised:
            return PartFate.summarised(part, _WHY_SUMMARISED.get(part.kind, REPLACED_BY_SUMMARY))
        if part.role != "system" and not part.is_unseen_head:
            why = f"About the newest {kept_tokens:,} tokens stay as they are."
            return PartFate.kept(part, why)
        is_outdated = newest.get(segment_id(part), part) is not part
        if summarised and (is_outdated or segment_id(part) == UPDATE_ID):
            return PartFate.summarised(part, "The system prompt is written anew, with its changes.")
        return PartFate.kept(part, ALWAYS_SENT)

    return CompactionPlan(
        part_fates=tuple(map(fate, parts)),
        usual_summary=facts.PROFILE.summary if summarised else 0,
        reloaded_file="AGENTS.md",
    )


def _summarised(history: Sequence[Part], kept_tokens: int) -> list[list[Part]]:
    """The client counts back by characters, and never parts a result from its call."""
    messages = list(_messages(history))
    first = 1 if messages and messages[0][0].kind is Kind.SUMMARY else 0
    cuts = [at for at in range(first, len(messages)) if not _is_result(messages[at][0])]
    tokens = 0
    for at in reversed(range(first, len(messages))):
        tokens += math.ceil(sum(map(_characters, messages[at])) / facts.CHARACTERS_A_TOKEN)
        if cuts and tokens >= kept_tokens:
            cut = next((cut for cut in cuts if cut >= at), cuts[-1])
            return messages[:cut] if cut > first else []
    return []


def _messages(history: Sequence[Part]) -> Iterator[list[Part]]:
    """Each result is a message of its own. Unseen tokens go with the message before them."""
    key = ""

    def message_of(part: Part) -> str:
        nonlocal key
        if part.role == "assistant":
            key = "reply"
        elif part.role:
            key = part.call.id if part.call else part.id.partition(":")[0]
        return key

    return (list(run) for _, run in groupby(history, message_of))


def _is_result(part: Part) -> bool:
    return part.role == "user" and part.call is not None


def _characters(part: Part) -> int:
    is_image = part.role == "user" and not part.text and part.kind is Kind.FILES
    name = part.call.tool if part.call and part.role == "assistant" else ""
    return facts.CHARACTERS_AN_IMAGE if is_image else len(name + part.text)
