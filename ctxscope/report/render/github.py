"""This renderer writes a check for GitHub Actions, with an annotation on each file at fault."""

from collections.abc import Iterator

from ctxscope.budgets.verdicts import CheckResult, Status, Verdict
from ctxscope.config.keys import Measure
from ctxscope.config.load import FileLine
from ctxscope.model.text import one_line, printable
from ctxscope.report.commands import check
from ctxscope.report.masking import mask
from ctxscope.report.render import terminal

_LOG_WIDTH = 200
_LEVELS = {Status.FAIL: "error", Status.WARN: "warning"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def render(result: CheckResult) -> Iterator[str]:
    for verdict in result.verdicts:
        if level := _LEVELS.get(verdict.status):
            place = _annotated_line(verdict, result.is_log)
            yield _annotation(level, place, f"Budget: {_one_line(verdict.name)}", _message(verdict))
    for rule in result.rules:
        for finding in rule.findings:
            is_in_file = finding.path and not result.is_log
            place = FileLine(finding.path or "", finding.line) if is_in_file else rule.set_at
            yield _annotation(_LEVELS[rule.status], place, rule.rule, _one_line(finding.message))
    for issue in result.newly_unmeasured:
        place = FileLine(issue.path, issue.line)
        yield _annotation("warning", place, "New and not measured", _one_line(issue.message))
    for line in terminal.render(check.report(result), _LOG_WIDTH).plain():
        yield escape_line(mask(line).removesuffix("\n")) + "\n"


def escape_line(line: str) -> str:
    """The runner obeys `::` at the start of any line of a job's output, and `##[` anywhere."""
    line = line.replace("\n", " ").replace("##[", "## [")
    return line.replace("::", "./::", 1) if line.lstrip().startswith("::") else line


def _annotated_line(verdict: Verdict, is_log: bool) -> FileLine:
    """Return what grew most, else what is largest, else the line of the config."""
    if verdict.grown:
        return verdict.grown[0].place
    if verdict.measure is Measure.FILE and verdict.path:
        return FileLine(verdict.path)
    if verdict.largest and not is_log:
        return FileLine(verdict.largest[0].name)
    return verdict.breaches[0].set_at


def _message(verdict: Verdict) -> str:
    size = check.amount(verdict, verdict.actual)
    if size and verdict.measure is not Measure.COST:
        size = f"{size} tokens ({verdict.basis})"
    first = ", ".join(filter(None, (size, check.subject(verdict))))
    return "\n".join(map(_one_line, (f"{verdict.name}: {first}", *check.reasons(verdict))))


def _one_line(text: str) -> str:
    return one_line(mask(text), 1000)


def _annotation(level: str, place: FileLine, title: str, message: str) -> str:
    properties = {"file": place.path, "line": place.line, "title": title}
    given = ",".join(
        f"{key}={_escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value
    )
    return f"::{level} {given}::{_escaped(message, _IN_MESSAGE)}\n"


def _escaped(value: str, escapes: dict[str, str]) -> str:
    return printable(value.translate(str.maketrans(escapes)))
