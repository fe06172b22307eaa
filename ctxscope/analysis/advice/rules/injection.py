"""These rules show text that is not what it seems. They are no defence against it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ctxscope.analysis.advice.carry_cost import CarryCost, full_spans
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.rules.hidden_text import find_hidden, find_role_mark, revealed
from ctxscope.analysis.advice.rules.injection_patterns import find_injected_order
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.analysis.prompts.carry import is_carried_text
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.model.segment import BlockType, Segment, layout_of
from ctxscope.model.session import Session, TurnDelta
from ctxscope.model.text import one_line

_LEAD = 60
_EVIDENCE = 200
_WORDING = {
    "foreign-instruction": (
        "holds text that addresses the agent and tries to redirect it",
        "Check what the agent did next. Remove the text at its source, or keep the agent from "
        "reading it, and go on in a new session.",
    ),
    "typed-role-mark": (
        "holds a role mark or reminder tag, typed as content",
        "See who wrote it: what follows can pass for a message from the system or the user. "
        "Remove or escape it.",
    ),
    "hidden-characters": (
        "holds invisible characters that hide or reorder text",
        "Open it in an editor that shows control characters, and remove them.",
    ),
}


@dataclass(slots=True)
class _Suspect:
    evidence: str
    line: int | None
    tokens: int
    lifetimes: list[PartLifetime]


class InjectionScan:
    """This looks at each text as it enters, and keeps one finding for each rule and source."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._suspects: dict[tuple[str, str], _Suspect] = {}

    def observe(self, delta: TurnDelta, segment: Segment, lifetime: PartLifetime) -> None:
        if segment.origin in (Origin.AGENT, Origin.MODEL) or is_carried_text(segment):
            return
        for rule, at in _suspects(segment, self._session):
            evidence = _evidence(segment, at)
            key = (rule, segment.path or _source(lifetime))
            if key not in self._suspects:
                tokens = self._session.counter(lifetime.turn)(evidence)
                self._suspects[key] = _Suspect(evidence, self._line(delta, segment, at), tokens, [])
            self._suspects[key].lifetimes.append(lifetime)

    def findings(self, carry_cost: CarryCost) -> Iterator[Finding]:
        for (rule, source), suspect in self._suspects.items():
            what, fix = _WORDING[rule]
            # What is at stake is the passage, not the whole file around it.
            spans = full_spans(
                [replace(lifetime, tokens=suspect.tokens) for lifetime in suspect.lifetimes]
            )
            found = carry_cost.finding(
                rule, spans, f"{source} {what}", fix, evidence=suspect.evidence
            )
            yield replace(found, line=suspect.line)

    def _line(self, delta: TurnDelta, segment: Segment, at: int) -> int | None:
        text = segment.text
        if segment.kind in INSTRUCTION_KINDS:
            lines = self._session.file_lines(delta.part(segment))
            return lines[min(text.count("\n", 0, at), len(lines) - 1)]
        return layout_of(segment.call).line_number_at(text, at) if segment.path else None


def _suspects(segment: Segment, session: Session) -> Iterator[tuple[str, int]]:
    if segment.origin is not Origin.USER:
        may_instruct = segment.origin is Origin.REPO or segment.block_type is BlockType.SCHEMA
        if (
            at := find_injected_order(
                segment.text, layout_of(segment.call), may_instruct=may_instruct
            )
        ) is not None:
            yield "foreign-instruction", at
    if (at := find_role_mark(segment.text)) is None:
        at = session.find_forged_notice(segment)
    if at is not None:
        yield "typed-role-mark", at
    if (at := find_hidden(segment.text)) is not None:
        yield "hidden-characters", at


def _source(lifetime: PartLifetime) -> str:
    """Labels of prompts and results quote the conversation, which a message may not."""
    if lifetime.call and lifetime.block_type is BlockType.RESULT:
        return f"The result of {lifetime.call.tool} on turn {lifetime.turn}"
    if lifetime.kind in (Kind.PROMPT, Kind.HISTORY, Kind.TOOL_OUTPUT):
        return f"A message on turn {lifetime.turn}"
    return lifetime.label


def _evidence(segment: Segment, at: int) -> str:
    start = max(segment.text.rfind("\n", 0, at) + 1, at - _LEAD)
    excerpt = layout_of(segment.call).strip_line_numbers(segment.text[start : at + _EVIDENCE])
    return one_line(revealed(excerpt), _EVIDENCE)
