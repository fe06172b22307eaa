"""This module lists the rules of `advise`, and runs them on a session."""

from collections.abc import Iterator, Sequence

from ctxscope.analysis.advice.carry_cost import CarryCost
from ctxscope.analysis.advice.finding import Advice, Finding, Ignore, ranked
from ctxscope.analysis.advice.lifetimes import LifetimeTracker, PartLifetime
from ctxscope.analysis.advice.rules import large_output, repeated_reads
from ctxscope.analysis.advice.rules import setup_faults as setup_rules
from ctxscope.analysis.advice.rules.cache_break import CacheBreaks
from ctxscope.analysis.advice.rules.duplicate_instructions import duplicate_instructions
from ctxscope.analysis.advice.rules.injection import InjectionScan
from ctxscope.analysis.advice.rules.unused_tool import unused_tool
from ctxscope.model.document import Document
from ctxscope.model.session import Session

SESSION_RULES: tuple[str, ...] = (
    "repeated-read",
    "stale-read",
    "large-output",
    "unused-tool",
    "duplicate-instructions",
    "cache-break",
    "reread-after-compaction",
    "foreign-instruction",
    "typed-role-mark",
    "hidden-characters",
)

RULES = (*SESSION_RULES, *setup_rules.RULES)


def _session_findings(session: Session, document: Document) -> list[Finding]:
    """Pass once over the branch that leads to the document. The findings are not ranked."""
    branch = session.branch(document.turn)
    lifetimes = LifetimeTracker(len(branch))
    breaks = CacheBreaks(session)
    injections = InjectionScan(session)
    compactions = set()
    for position, delta in enumerate(session.iter_deltas(branch)):
        entered = lifetimes.observe(delta, position)
        breaks.observe(delta, entered, lifetimes.left)
        for segment, lifetime in entered:
            injections.observe(delta, segment, lifetime)
        if delta.turn.compacted:
            compactions.add(position)
    carry_cost = CarryCost(session, branch)
    return [
        *injections.findings(carry_cost),
        *_reads_and_results(lifetimes.all, carry_cost, frozenset(compactions)),
        *unused_tool(lifetimes.all, carry_cost, session.activity(document.turn).calls),
        *duplicate_instructions(lifetimes.all, carry_cost),
        *breaks.findings(),
    ]


def _reads_and_results(
    lifetimes: Sequence[PartLifetime], carry_cost: CarryCost, compactions: frozenset[int]
) -> Iterator[Finding]:
    """A copy that should not be there at all is not also called too long."""
    blamed: set[PartLifetime] = set()
    for file in repeated_reads.files_of(lifetimes):
        reread = file.reread(compactions)
        blamed.update(file.repeated, file.replaced, reread)
        yield from repeated_reads.repeated_read(file, carry_cost)
        yield from repeated_reads.stale_read(file, carry_cost)
        yield from repeated_reads.reread_after_compaction(file, reread, carry_cost)
    yield from large_output.large_output(
        (lifetime for lifetime in lifetimes if lifetime not in blamed), carry_cost
    )


def advise(session: Session, document: Document, ignore: Sequence[Ignore] = ()) -> Advice:
    """Run every rule, drop the ignored findings and rank the rest."""
    setup = session.setup()
    found = list(_session_findings(session, document))
    if setup:
        found += setup_rules.findings(session, document, setup)
    kept = ranked(
        finding for finding in found if not any(entry.matches(finding) for entry in ignore)
    )
    return Advice(
        document=document, findings=kept, ignored=len(found) - len(kept), has_setup=bool(setup)
    )
