"""This renderer writes a check for GitHub Actions, with one annotation on each line at fault."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctxscope.budgets.changes import Loading
from ctxscope.budgets.review import Review
from ctxscope.budgets.verdicts import CheckResult, Status, Verdict
from ctxscope.config.keys import Measure
from ctxscope.config.load import FileLine
from ctxscope.model.text import one_line, printable
from ctxscope.report.commands import changes, check
from ctxscope.report.masking import mask
from ctxscope.report.render import terminal

_LOG_WIDTH = 200
_MOST_OF_A_LEVEL = 10
"""GitHub shows this many errors of a step and as many warnings, and drops the rest unsaid."""
_MOST_LINES = 12
_LEVELS = {Status.FAIL: "error", Status.WARN: "warning"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


class _Note(NamedTuple):
    status: Status
    place: FileLine
    title: str
    lines: list[str]


def render(result: CheckResult) -> Iterator[str]:
    shown: Counter[Status] = Counter()
    for note in _merged(() if result.is_unaffected else _notes(result)):
        shown[note.status] += 1
        if shown[note.status] <= _MOST_OF_A_LEVEL:
            yield _annotation(note)
    for line in terminal.render(check.report(result), _LOG_WIDTH).plain():
        yield escape_line(mask(line).removesuffix("\n")) + "\n"
    if left_out := sum(max(count - _MOST_OF_A_LEVEL, 0) for count in shown.values()):
        yield f"GitHub has no room for {left_out:,} more annotations. The report above is whole.\n"


def escape_line(line: str) -> str:
    """The runner obeys `::` at the start of any line of a job's output, and `##[` anywhere."""
    line = line.replace("\n", " ").replace("##[", "## [")
    return line.replace("::", "./::", 1) if line.lstrip().startswith("::") else line


def _notes(result: CheckResult) -> Iterator[_Note]:
    """Yield the most urgent first. With a base, what the change did not worsen gets none."""
    review = result.review
    for rule in result.rules:
        for finding in (f for f in rule.findings if not review or f.path in rule.new_in):
            is_in_file = finding.path and not result.is_log
            place = FileLine(finding.path or "", finding.line) if is_in_file else rule.set_at
            yield _Note(rule.status, place, rule.rule, [finding.message])
    if review:
        yield from _of_a_review(review)
    judged = (v for v in result.verdicts if v.status in _LEVELS and not _is_old(v))
    for verdict in sorted(
        judged, key=lambda v: -max((b.excess or 0 for b in v.breaches), default=0)
    ):
        place = _annotated_line(verdict, result)
        yield _Note(verdict.status, place, f"Budget: {verdict.name}", _lines(verdict))
    for issue in result.newly_unmeasured:
        place = FileLine(issue.path, issue.line)
        yield _Note(Status.WARN, place, "New and not measured", [issue.message])


def _of_a_review(review: Review) -> Iterator[_Note]:
    for fault, _ in changes.by_fault(review):
        yield _Note(Status.WARN, FileLine(fault.path, fault.line), "New fault", [fault.message])
    faulty = {fault.path: fault.line for _, fault in review.new_faults}
    for same in changes.by_file(review):
        change, sentence = same[0], changes.file_sentence(same, review)
        place = change.edit.place
        place = FileLine(place.path, faulty.get(place.path, place.line))
        is_unjudged = all(each.agent in review.unbudgeted for each in same)
        has_grown = change.delta > 0 and change.before.digest != change.after.digest
        if change.stopped_loading and change.exists:
            yield _Note(Status.WARN, place, "No longer loads", [sentence])
        elif is_unjudged and change.after.loads is Loading.ALWAYS and has_grown:
            yield _Note(Status.WARN, place, "No budget covers this", [sentence])
    for limit in review.limits:
        yield _Note(Status.WARN, limit.place, "Loosened", [changes.limit_sentence(limit)])


def _is_old(verdict: Verdict) -> bool:
    return bool(verdict.breaches) and all(breach.is_old for breach in verdict.breaches)


def _merged(notes: Iterable[_Note]) -> list[_Note]:
    """Join the notes on one line, and put the errors first."""
    by_place: dict[FileLine, _Note] = {}
    for note in sorted(notes, key=lambda note: note.status is not Status.FAIL):
        first = by_place.setdefault(note.place, note._replace(lines=[]))
        first.lines.extend(line for line in note.lines if line not in first.lines)
    return list(by_place.values())


def _annotated_line(verdict: Verdict, result: CheckResult) -> FileLine:
    """Return the edit that added most, else what is largest, else the line of the config."""
    if verdict.grown:
        return verdict.grown[0].edit.place
    if verdict.measure is Measure.FILE and verdict.path:
        return FileLine(verdict.path)
    if verdict.largest and not result.is_log:
        return FileLine(verdict.largest[0].name)
    return verdict.breaches[0].set_at if verdict.breaches else FileLine(result.config)


def _lines(verdict: Verdict) -> list[str]:
    size = check.amount(verdict, verdict.actual)
    if size and verdict.measure is not Measure.COST:
        size = f"{size} tokens ({verdict.basis})"
    first = ", ".join(filter(None, (size, check.subject(verdict))))
    return [f"{verdict.name}: {first}", *check.reasons(verdict)]


def _one_line(text: str) -> str:
    return one_line(mask(text), 1000)


def _annotation(note: _Note) -> str:
    properties = {"file": note.place.path, "line": note.place.line, "title": _one_line(note.title)}
    given = ",".join(
        f"{key}={_escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value
    )
    more = ["The job's log has the rest."] if note.lines[_MOST_LINES:] else []
    message = "\n".join(map(_one_line, [*note.lines[:_MOST_LINES], *more]))
    return f"::{_LEVELS[note.status]} {given}::{_escaped(message, _IN_MESSAGE)}\n"


def _escaped(value: str, escapes: dict[str, str]) -> str:
    return printable(value.translate(str.maketrans(escapes)))
