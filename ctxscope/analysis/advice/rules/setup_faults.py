"""These rules report instruction files that do not load as meant, or that are too long."""

from collections.abc import Callable, Iterator

from ctxscope.analysis.advice.carry_cost import CarryCost
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.rules import vague_wording
from ctxscope.analysis.advice.rules.stale_path import stale_path
from ctxscope.analysis.advice.setup_context import SetupContext, SetupFile
from ctxscope.model.document import Document
from ctxscope.model.session import Session
from ctxscope.model.setup import LoadIssue, LoadIssueKind, Setup
from ctxscope.workspace import front_matter, markdown

REPORTED_ISSUES = frozenset(
    {
        LoadIssueKind.BROKEN_IMPORT,
        LoadIssueKind.DEAD_GLOB,
        LoadIssueKind.ALWAYS_ON,
        LoadIssueKind.CUT,
    }
)
"""Load issues of these kinds become findings."""
_MOST_LINES = 200


def findings(
    session: Session, document: Document, setup: Setup, carry_cost: CarryCost
) -> list[Finding]:
    context = SetupContext(session, document, setup, carry_cost)
    return [finding for rule in _RULES.values() for finding in rule(context)]


def _broken_import(context: SetupContext) -> Iterator[Finding]:
    fix = "Correct the path, or put it in backticks if it is not meant as an import."
    for issue in context.issues(LoadIssueKind.BROKEN_IMPORT):
        yield context.located(_issue_finding("broken-import", issue, fix, 0))


def _dead_glob(context: SetupContext) -> Iterator[Finding]:
    impossible = list(context.issues(LoadIssueKind.DEAD_GLOB))
    explained = {issue.path for issue in impossible}
    unmatched = (issue for issue in context.setup.files.unmatched() if issue.path not in explained)
    fix = "Correct the pattern, or delete the rule if its files are gone."
    for issue in (*impossible, *unmatched):
        yield context.located(_issue_finding("dead-glob", issue, fix, context.tokens(issue.path)))


def _always_on_rule(context: SetupContext) -> Iterator[Finding]:
    fix = "Scope it in its own front matter, so that it loads only with its files."
    for issue in context.issues(LoadIssueKind.ALWAYS_ON):
        file = next((file for file in context.instructions if file.path == issue.path), None)
        yield context.carried(
            _issue_finding("always-on-rule", issue, fix, context.tokens(issue.path)), file
        )


def _truncated(context: SetupContext) -> Iterator[Finding]:
    fix = "The model never sees what is cut. Shorten it, or what shares the cap with it."
    for issue in context.issues(LoadIssueKind.CUT):
        yield context.located(_issue_finding("truncated", issue, fix, context.count(issue.unsent)))


def _long_instructions(context: SetupContext) -> Iterator[Finding]:
    fix = "Keep the rules here, and move reference text to files that this one links to."
    for file in context.instructions:
        yield from _too_long(context, "long-instructions", file, file.text, fix)


def _long_skill(context: SetupContext) -> Iterator[Finding]:
    fix = "Keep the steps here, and move reference text to files that this one links to."
    for file in context.skills:
        yield from _too_long(context, "long-skill", file, front_matter.parse(file.saved).body, fix)


def _too_long(
    context: SetupContext, rule: str, file: SetupFile, text: str, fix: str
) -> Iterator[Finding]:
    """Blank lines cost next to nothing, so they don't take a file over the limit."""
    lines = markdown.lines(text.strip())
    if sum(not line.isspace() for line in lines) > _MOST_LINES:
        message = f"has {len(lines):,} lines, {len(lines) - _MOST_LINES:,} more than {_MOST_LINES}"
        excess = context.count("".join(lines[_MOST_LINES:]))
        finding = Finding(rule=rule, message=message, fix=fix, path=file.path, tokens=excess)
        yield context.carried(finding, file)


def _issue_finding(rule: str, issue: LoadIssue, fix: str, tokens: int) -> Finding:
    return Finding(
        rule=rule, message=issue.message, fix=fix, path=issue.path, line=issue.line, tokens=tokens
    )


_RULES: dict[str, Callable[[SetupContext], Iterator[Finding]]] = {
    "broken-import": _broken_import,
    "dead-glob": _dead_glob,
    "always-on-rule": _always_on_rule,
    "truncated": _truncated,
    "long-instructions": _long_instructions,
    "long-skill": _long_skill,
    "skill-trigger": vague_wording.skill_trigger,
    "vague-line": vague_wording.vague_line,
    "stale-path": stale_path,
}

RULES = tuple(_RULES)
