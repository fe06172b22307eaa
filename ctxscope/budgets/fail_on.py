"""This module gives a verdict for each rule of `advise` that `fail_on` names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.rules import setup_faults as setup_rules
from ctxscope.analysis.advice.run_rules import ON_A_PERIOD, ON_TEXT, advise
from ctxscope.budgets.project import DirectoryView
from ctxscope.budgets.verdicts import RuleVerdict, Status
from ctxscope.config.load import ConfigFile
from ctxscope.model.document import Document
from ctxscope.model.session import Session
from ctxscope.workspace.paths import is_inside


def on_repo(
    file: ConfigFile, start: DirectoryView, base: DirectoryView | None
) -> Iterator[RuleVerdict]:
    found = [f for f in _findings(file, start.view, start.document) if is_inside(f.path or "")]
    earlier = _findings(file, base.view, base.document) if base else []
    for rule in file.config.fail_on:
        if rule in setup_rules.RULES:
            yield _verdict(file, rule, found, earlier)
        elif rule in ON_TEXT:
            verdict = _verdict(file, rule, found, earlier)
            yield replace(verdict, remark=verdict.remark or "in the first request only")
        else:
            yield _skipped(file, rule, "applies to a session's log")


def on_log(file: ConfigFile, session: Session, turn: int) -> Iterator[RuleVerdict]:
    found = _findings(file, session, session.document(turn))
    for rule in file.config.fail_on:
        if rule in setup_rules.RULES and not session.setup():
            yield _skipped(file, rule, "needs the project's files, which are not on this machine")
        elif rule in ON_A_PERIOD:
            yield _skipped(file, rule, "applies to many sessions")
        else:
            yield _verdict(file, rule, found, ())


def _findings(file: ConfigFile, session: Session, document: Document) -> list[Finding]:
    """Return findings without their evidence, and without faults in a user's own files."""
    setup = session.setup()

    def is_personal(finding: Finding) -> bool:
        if not (setup and finding.path and finding.rule in setup_rules.RULES):
            return False
        return not is_inside(finding.path) or setup.files.is_ignored(finding.path)

    found = advise(session, document, file.ignores).findings
    chosen = (finding for finding in found if finding.rule in file.config.fail_on)
    return [replace(finding, evidence=None) for finding in chosen if not is_personal(finding)]


def _verdict(
    file: ConfigFile, rule: str, found: Sequence[Finding], earlier: Sequence[Finding]
) -> RuleVerdict:
    """A file with no more findings than at the base only warns."""
    own = tuple(finding for finding in found if finding.rule == rule)
    before = Counter(finding.path for finding in earlier if finding.rule == rule)
    worse = Counter(finding.path for finding in own) - before
    return RuleVerdict(
        rule=rule,
        status=Status.FAIL if worse else Status.WARN if own else Status.PASS,
        set_at=file.place("fail_on"),
        findings=tuple(sorted(own, key=lambda finding: finding.path not in worse)),
        remark="no worse than at the base" if own and not worse else None,
    )


def _skipped(file: ConfigFile, rule: str, why: str) -> RuleVerdict:
    return RuleVerdict(rule=rule, status=Status.SKIPPED, set_at=file.place("fail_on"), remark=why)
