"""A check for a GitHub Actions log, with an annotation on each guilty file."""

from collections.abc import Iterator

from ctxscope.budgets.config import Measure
from ctxscope.budgets.verdicts import Outcome, Place, Status, Verdict
from ctxscope.model.text import printable
from ctxscope.report.budgets import sentences, text
from ctxscope.report.budgets.sentences import plain
from ctxscope.report.lines import styled

_LEVELS = {Status.FAIL: "error", Status.WARN: "warning"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def render(outcome: Outcome) -> Iterator[str]:
    for verdict in outcome.verdicts:
        if level := _LEVELS.get(verdict.status):
            place = _guilty(verdict, outcome.is_log)
            yield _annotation(level, place, f"Budget: {plain(verdict.name)}", _message(verdict))
    for rule in outcome.rules:
        for finding in rule.findings:
            is_in_file = finding.path and not outcome.is_log
            place = Place(finding.path or "", finding.line) if is_in_file else rule.set_at
            yield _annotation(_LEVELS[rule.status], place, rule.rule, plain(finding.message))
    for note in outcome.newly_unmeasured:
        place = Place(note.path, note.line)
        yield _annotation("warning", place, "New and not measured", plain(note.message))
    for line in text.render(outcome):
        yield inert("".join(styled(cell)[0] for cell in line)) + "\n"


def inert(line: str) -> str:
    """The runner obeys `::` at the start of any line of a job's output, and `##[` anywhere."""
    line = line.replace("\n", " ").replace("##[", "## [")
    return line.replace("::", "./::", 1) if line.lstrip().startswith("::") else line


def _guilty(verdict: Verdict, is_log: bool) -> Place:
    """What grew most, else what is largest, else the line of the config."""
    if verdict.grown:
        return verdict.grown[0].place
    if verdict.measure is Measure.FILE and verdict.path:
        return Place(verdict.path)
    if verdict.largest and not is_log:
        return Place(verdict.largest[0].name)
    return verdict.breaches[0].set_at


def _message(verdict: Verdict) -> str:
    size = sentences.amount(verdict, verdict.actual)
    if size and verdict.measure is not Measure.COST:
        size = f"{size} tokens ({verdict.basis})"
    first = ", ".join(filter(None, (size, sentences.subject(verdict, plain))))
    return "\n".join((f"{plain(verdict.name)}: {first}", *sentences.reasons(verdict, plain)))


def _annotation(level: str, place: Place, title: str, message: str) -> str:
    properties = {"file": place.path, "line": place.line, "title": title}
    given = ",".join(
        f"{key}={_escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value
    )
    return f"::{level} {given}::{_escaped(message, _IN_MESSAGE)}\n"


def _escaped(value: str, escapes: dict[str, str]) -> str:
    return printable(value.translate(str.maketrans(escapes)))
