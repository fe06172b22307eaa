"""These rules report instruction files that do not load as meant."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace

from ctxscope.analysis import directives
from ctxscope.analysis.advice.finding import Finding, Replacement, Severity
from ctxscope.analysis.advice.rules import long_files, vague_wording
from ctxscope.analysis.advice.rules.stale_path import stale_path
from ctxscope.analysis.advice.setup_context import SetupContext
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line

_NOT_LOADED = ("not-loaded", "Import it, rename it or delete it, unless it is for another agent.")
_RULES_AND_FIXES = {
    LoadIssueKind.BROKEN_IMPORT: (
        "broken-import",
        "Correct the path, or put it in backticks if it is not meant as an import.",
    ),
    LoadIssueKind.DEAD_GLOB: (
        "dead-glob",
        "Correct the pattern, or delete the rule if its files are gone.",
    ),
    LoadIssueKind.ALWAYS_ON: (
        "always-on-rule",
        "Scope it in its own front matter, so that it loads only with its files.",
    ),
    LoadIssueKind.CUT: (
        "truncated",
        "The model never sees what is cut. Shorten it, or what shares the cap with it.",
    ),
    LoadIssueKind.SKIPPED: _NOT_LOADED,
    LoadIssueKind.SHADOWED: _NOT_LOADED,
    LoadIssueKind.REPEATED: ("duplicate-instructions", "Keep the text in one place."),
    LoadIssueKind.UNMEASURED: (
        "unmeasured-server",
        "Run `ctxscope mcp --run -o FILE`, and name that file as mcp_snapshot in the config.",
    ),
}
REPORTED_ISSUES = frozenset(
    {
        LoadIssueKind.BROKEN_IMPORT,
        LoadIssueKind.DEAD_GLOB,
        LoadIssueKind.ALWAYS_ON,
        LoadIssueKind.CUT,
    }
)
"""Load issues of these kinds become warnings of `advise`."""
DROPPING_RULES = ("broken-import", "dead-glob", "truncated", "not-loaded")
"""These faults keep instructions from the model, and the agent does not say so."""


def findings(context: SetupContext) -> list[Finding]:
    return [finding for rule in _RULES.values() for finding in rule(context)]


def issue_finding(issue: LoadIssue, tokens: int = 0) -> Finding:
    rule, fix = _RULES_AND_FIXES[issue.cause]
    return Finding(
        rule=rule, message=issue.message, fix=fix, path=issue.path, line=issue.line, tokens=tokens
    )


def _broken_import(context: SetupContext) -> Iterator[Finding]:
    files = context.setup.files
    for issue in context.issues(LoadIssueKind.BROKEN_IMPORT):
        finding = issue_finding(issue)
        folder = posixpath.dirname(files.real_path(issue.path))
        target = posixpath.normpath(posixpath.join(folder, issue.subject))
        if issue.subject and not files.exists(target) and (moved := files.moved_to(target)):
            new = posixpath.relpath(f"/{moved}", f"/{folder}").replace(" ", "\\ ")
            old = issue.subject.replace(" ", "\\ ")
            finding = replace(
                finding,
                fix=f"It seems to have moved. Import @{one_line(new)} instead.",
                replacement=Replacement(f"@{old}", f"@{new}"),
            )
        yield context.located(finding)


def _dead_glob(context: SetupContext) -> Iterator[Finding]:
    impossible = list(context.issues(LoadIssueKind.DEAD_GLOB))
    explained = {issue.path for issue in impossible}
    unmatched = (issue for issue in context.setup.files.unmatched() if issue.path not in explained)
    for issue in (*impossible, *unmatched):
        yield context.located(issue_finding(issue, context.tokens(issue.path)))


def _always_on_rule(context: SetupContext) -> Iterator[Finding]:
    key = context.profile.scoping_key
    for issue in context.issues(LoadIssueKind.ALWAYS_ON):
        file = next((file for file in context.instructions if file.path == issue.path), None)
        finding = issue_finding(issue, context.tokens(issue.path))
        if key and issue.subject and issue.subject != key:
            finding = replace(finding, replacement=Replacement(f"{issue.subject}:", f"{key}:"))
        yield context.carried(finding, file)


def _truncated(context: SetupContext) -> Iterator[Finding]:
    for issue in context.issues(LoadIssueKind.CUT):
        finding = issue_finding(issue, context.count(issue.unsent))
        is_a_description = any(file.path == issue.path for file in context.listed)
        rules = () if is_a_description else directives.in_file(issue.unsent)
        yield context.located(replace(finding, cut_rules=tuple(rule.text for rule in rules)))


def _not_loaded(context: SetupContext) -> Iterator[Finding]:
    """Such a file is often meant for another agent, so this is a note."""
    for cause in (LoadIssueKind.SKIPPED, LoadIssueKind.SHADOWED):
        for issue in context.issues(cause):
            finding = issue_finding(issue, context.count(issue.unsent))
            yield context.located(replace(finding, severity=Severity.NOTE))


def _unmeasured_server(context: SetupContext) -> Iterator[Finding]:
    for issue in context.issues(LoadIssueKind.UNMEASURED):
        if issue.subject:
            yield replace(issue_finding(issue), severity=Severity.NOTE, turns=0)


_RULES: dict[str, Callable[[SetupContext], Iterator[Finding]]] = {
    "broken-import": _broken_import,
    "dead-glob": _dead_glob,
    "always-on-rule": _always_on_rule,
    "truncated": _truncated,
    "not-loaded": _not_loaded,
    "unmeasured-server": _unmeasured_server,
    "long-instructions": long_files.long_instructions,
    "long-skill": long_files.long_skill,
    "skill-trigger": vague_wording.skill_trigger,
    "vague-line": vague_wording.vague_line,
    "stale-path": stale_path,
}

RULES = tuple(_RULES)
