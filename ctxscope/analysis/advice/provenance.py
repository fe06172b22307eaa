"""Text that is not what it seems: a way to see it, not a defence against it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.provenance_marks import find_hidden, find_role_mark, revealed
from ctxscope.analysis.advice.provenance_orders import find_order
from ctxscope.analysis.advice.session_bill import Bill, whole
from ctxscope.analysis.advice.session_stays import Stay
from ctxscope.analysis.carried import HOOK_OPENING
from ctxscope.model.segment import Form, Segment
from ctxscope.model.session import Moment, Session
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Kind, Origin

_LEAD, _EVIDENCE = 60, 200
_LONGEST_WRAPPER = 200
_LINE_NUMBER = re.compile(r"^ *(\d{1,9})[\t→]", re.MULTILINE)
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
class _Sighting:
    evidence: str
    line: int | None
    tokens: int
    stays: list[Stay]


class Provenance:
    """Looks at each text as it enters, and keeps one finding for each rule and source."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sightings: dict[tuple[str, str], _Sighting] = {}

    def see(self, moment: Moment, segment: Segment, stay: Stay) -> None:
        if segment.origin in (Origin.AGENT, Origin.MODEL) or _is_our_own(segment):
            return
        for rule, at in _suspects(segment):
            evidence, key = _evidence(segment.text, at), (rule, segment.path or _source(stay))
            if key not in self._sightings:
                tokens = self._session.counter(stay.turn)(evidence)
                self._sightings[key] = _Sighting(
                    evidence, self._line(moment, segment, at), tokens, []
                )
            self._sightings[key].stays.append(stay)

    def findings(self, bill: Bill) -> Iterator[Finding]:
        for (rule, source), sighting in self._sightings.items():
            what, fix = _WORDING[rule]
            # What is at stake is the passage, not the whole file around it.
            spans = whole([replace(stay, tokens=sighting.tokens) for stay in sighting.stays])
            found = bill.finding(rule, spans, f"{source} {what}", fix, evidence=sighting.evidence)
            yield replace(found, line=sighting.line)

    def _line(self, moment: Moment, segment: Segment, at: int) -> int | None:
        text = segment.text
        if segment.kind in INSTRUCTION_KINDS:
            lines = self._session.file_lines(moment.part(segment))
            return lines[min(text.count("\n", 0, at), len(lines) - 1)]
        numbered = _LINE_NUMBER.match(text, text.rfind("\n", 0, at) + 1)
        return int(numbered[1]) if numbered and segment.path else None


def _suspects(segment: Segment) -> Iterator[tuple[str, int]]:
    if segment.origin is not Origin.USER:
        may_instruct = segment.origin is Origin.REPO or segment.form is Form.SCHEMA
        if (at := find_order(segment.text, may_instruct=may_instruct)) is not None:
            yield "foreign-instruction", at
    if mark := find_role_mark(segment):
        yield "typed-role-mark", mark.start()
    if (at := find_hidden(segment.text)) is not None:
        yield "hidden-characters", at


def _is_our_own(segment: Segment) -> bool:
    """Only as a notice: a file or a result that copies the hook's opening gains nothing."""
    start = segment.text[: _LONGEST_WRAPPER + len(HOOK_OPENING)]
    return segment.kind is Kind.REMINDERS and HOOK_OPENING in start


def _source(stay: Stay) -> str:
    """Labels of prompts and results quote the conversation, which a message may not."""
    if stay.call and stay.form is Form.RESULT:
        return f"The result of {stay.call.tool} on turn {stay.turn}"
    if stay.kind in (Kind.PROMPT, Kind.HISTORY, Kind.TOOL_OUTPUT):
        return f"A message on turn {stay.turn}"
    return stay.label


def _evidence(text: str, at: int) -> str:
    start = max(text.rfind("\n", 0, at) + 1, at - _LEAD)
    return one_line(revealed(_LINE_NUMBER.sub("", text[start : at + _EVIDENCE])), _EVIDENCE)
