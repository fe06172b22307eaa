"""These results of a check hold names and numbers, and never a file's or a prompt's text."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.analysis.advice.finding import Finding
from ctxscope.budgets.edits import Edit
from ctxscope.budgets.review import Review
from ctxscope.config.keys import Measure
from ctxscope.config.load import FileLine
from ctxscope.model.basis import Basis
from ctxscope.model.setup import LoadIssue


class Status(StrEnum):
    """These run from best to worst."""

    SKIPPED = "skipped"
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"


class LimitKind(StrEnum):
    """Each value is the config key of the limit that was passed."""

    MAX = "max"
    WARN = "warn"
    MAX_GROWTH = "max_growth"
    TEXT = "text"


class Breach(NamedTuple):
    limit_kind: LimitKind
    set_at: FileLine
    limit: float | None = None
    excess: float | None = None
    is_old: bool = False
    """The figure is no worse than at the base, so this only warns."""


class Contributor(NamedTuple):
    """A contributor is a file or, in a log, a kind of part."""

    name: str
    tokens: int
    basis: Basis


class Growth(NamedTuple):
    """This file adds more than it did at the base."""

    path: str
    tokens: int
    edit: Edit
    is_new: bool
    started_loading: bool
    """It did not load here at the base, whether or not it was there."""

    @property
    def place(self) -> FileLine:
        return self.edit.place if self.edit.place.path == self.path else FileLine(self.path)


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    budget: int
    """This is the budget's position in the config, from 0."""
    name: str
    measure: Measure
    status: Status
    actual: float | None = None
    limit: float | None = None
    basis: Basis | None = None
    directory: str | None = None
    path: str | None = None
    """This is the file that was measured or read, or else the directory."""
    turn: int | None = None
    base: float | None = None
    """This is the same measure at the base. It is None for a file that is new."""
    remark: str | None = None
    """This says why it was skipped, or what became of a `present` text."""
    breaches: tuple[Breach, ...] = ()
    largest: tuple[Contributor, ...] = ()
    grown: tuple[Growth, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleVerdict:
    """This is the verdict on one rule of `fail_on`."""

    rule: str
    status: Status
    set_at: FileLine
    findings: tuple[Finding, ...] = ()
    new_in: frozenset[str | None] = frozenset()
    """These files have more findings than at the base."""
    remark: str | None = None


class Method(NamedTuple):
    agent: str
    model: str
    tokenizer: str
    basis: Basis


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckResult:
    config: str
    source: str
    is_log: bool
    base: str | None
    """This is the commit of the merge base."""
    methods: tuple[Method, ...]
    verdicts: tuple[Verdict, ...]
    rules: tuple[RuleVerdict, ...] = ()
    unmeasured: tuple[LoadIssue, ...] = ()
    newly_unmeasured: tuple[LoadIssue, ...] = ()
    review: Review | None = None
    remarks: tuple[str, ...] = ()
    """These say what the check did not do."""
    warnings: tuple[str, ...] = ()

    @property
    def status_counts(self) -> Counter[Status]:
        return Counter(
            [verdict.status for verdict in self.verdicts] + [r.status for r in self.rules]
        )

    @property
    def is_unaffected(self) -> bool:
        """Say whether a change touched nothing that the check looks at."""
        is_quiet = self.ok and not self.newly_unmeasured
        has_moved = any(v.base is not None and v.actual != v.base for v in self.verdicts)
        return self.review is not None and self.review.is_empty and is_quiet and not has_moved

    @property
    def ok(self) -> bool:
        return not self.status_counts[Status.FAIL]
