"""This module gives a verdict for each rule of `advise` that `fail_on` names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxscope.analysis.advice.finding import AdviceSettings, Finding
from ctxscope.analysis.advice.rules import setup_faults as setup_rules
from ctxscope.analysis.advice.run_rules import ON_A_PERIOD, ON_TEXT, advise
from ctxscope.assembly.options import Options
from ctxscope.budgets.budget import agent_options, options_for
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.budgets.project import DirectoryView
from ctxscope.budgets.verdicts import RuleVerdict, Status
from ctxscope.config.load import ConfigFile
from ctxscope.model.document import Document
from ctxscope.model.session import Session
from ctxscope.workspace.paths import is_inside

_BY_LINES = AdviceSettings(long_instructions=None, long_skill=None)
"""A config that sets no limit in tokens was written for the test by lines."""


def starts_of(file: ConfigFile, check: RepoCheck) -> list[DirectoryView]:
    """Return a view for each agent that `fail_on` reads the repository as."""
    return [check.project.start(check.directory, each) for each in _agent_options(file, check)]


def _agent_options(file: ConfigFile, check: RepoCheck) -> list[Options]:
    options = options_for(file, check.flags)
    first = check.project.start(check.directory, options).document.agent
    others = (a for a in file.config.fail_on_agents if a != first and not check.flags.agent)
    return [replace(options, agent=first), *(agent_options(file, check.flags, a) for a in others)]


def on_repo(file: ConfigFile, check: RepoCheck) -> Iterator[RuleVerdict]:
    starts, base = starts_of(file, check), check.base
    bases = [base.start(check.directory, o) for o in _agent_options(file, check)] if base else []
    found, earlier = (
        [f for view in views for f in repo_findings(file, view, file.config.fail_on)]
        for views in (starts, bases)
    )
    for rule in file.config.fail_on:
        if rule in setup_rules.RULES:
            yield _verdict(file, rule, found, earlier)
        elif rule in ON_TEXT:
            verdict = _verdict(file, rule, found, earlier)
            yield replace(verdict, remark=verdict.remark or "in the first request only")
        else:
            yield _skipped(file, rule, "applies to a session's log")


def repo_findings(file: ConfigFile, start: DirectoryView, rules: Sequence[str]) -> list[Finding]:
    found = _findings(file, start.view, start.document, rules)
    return [finding for finding in found if is_inside(finding.path or "")]


def on_log(file: ConfigFile, session: Session, turn: int) -> Iterator[RuleVerdict]:
    found = _findings(file, session, session.document(turn), file.config.fail_on)
    for rule in file.config.fail_on:
        if rule in setup_rules.RULES and not session.setup():
            yield _skipped(file, rule, "needs the project's files, which are not on this machine")
        elif rule in ON_A_PERIOD:
            yield _skipped(file, rule, "applies to many sessions")
        else:
            yield _verdict(file, rule, found, ())


def _findings(
    file: ConfigFile, session: Session, document: Document, rules: Sequence[str]
) -> list[Finding]:
    """Return findings without their evidence, and without faults in a user's own files."""
    setup = session.setup()

    def is_personal(finding: Finding) -> bool:
        if not (setup and finding.path and finding.rule in setup_rules.RULES):
            return False
        return not is_inside(finding.path) or setup.files.is_ignored(finding.path)

    found = advise(session, document, file.advice_settings(_BY_LINES)).findings
    chosen = (finding for finding in found if finding.rule in rules)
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
        new_in=frozenset(worse),
        remark="no worse than at the base" if own and not worse else None,
    )


def _skipped(file: ConfigFile, rule: str, why: str) -> RuleVerdict:
    return RuleVerdict(rule=rule, status=Status.SKIPPED, set_at=file.place("fail_on"), remark=why)
