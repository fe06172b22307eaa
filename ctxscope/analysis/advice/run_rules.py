"""This module lists the rules of `advise`, and runs them on a session or on a period's bill."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ctxscope.analysis.advice.bill_finding import is_worth_a_change
from ctxscope.analysis.advice.carry_cost import CarryCost
from ctxscope.analysis.advice.finding import (
    DEFAULT_SETTINGS,
    Advice,
    AdviceSettings,
    Finding,
    Ignore,
    NotRun,
    Severity,
    ranked,
)
from ctxscope.analysis.advice.rules import habits, repeated_reads
from ctxscope.analysis.advice.rules import setup_faults as setup_rules
from ctxscope.analysis.advice.rules.cache_misses import cache_misses
from ctxscope.analysis.advice.rules.duplicate_instructions import duplicate_instructions
from ctxscope.analysis.advice.rules.injection import InjectionScan
from ctxscope.analysis.advice.rules.large_output import large_output
from ctxscope.analysis.advice.rules.unused_tool import unused_tool
from ctxscope.analysis.advice.setup_context import SetupContext
from ctxscope.analysis.cost.attribute import Attributor
from ctxscope.analysis.cost.attribution import SessionAttribution
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.extensions import FEWEST_SESSIONS
from ctxscope.analysis.cost.spending import spending
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.model.document import Document
from ctxscope.model.enums import Action
from ctxscope.model.segment import BlockType
from ctxscope.model.session import Session

_ON_READS = ("repeated-read", "stale-read", "reread-after-compaction")
_ON_PARTS = ("large-output", "unused-tool")
_ON_USAGE = ("cache-break", "cache-miss")
_ON_PRICES = ("large-head", "long-session", "polling")
ON_TEXT = ("duplicate-instructions", "foreign-instruction", "typed-role-mark", "hidden-characters")
"""These rules need no more than one request."""
ON_A_PERIOD = ("unused-extension",)

RULES = (
    *_ON_READS,
    *_ON_PARTS,
    *_ON_USAGE,
    *_ON_PRICES,
    *ON_A_PERIOD,
    *ON_TEXT,
    *setup_rules.RULES,
)


def advise(
    session: Session, document: Document, settings: AdviceSettings = DEFAULT_SETTINGS
) -> Advice:
    """Pass once over the branch that leads to the document, and run every rule that can run."""
    branch = session.branch(document.turn)
    attributor = Attributor(session, len(branch))
    injections = InjectionScan(session)
    for delta in session.iter_deltas(branch):
        for segment, lifetime in attributor.observe(delta):
            injections.observe(delta, segment, lifetime)
    thread = attributor.thread()
    own = SessionAttribution(session.ref, session.agent, "", "", (), [thread])
    bill = ItemisedBill(spending([(own, session.profile)]))
    lifetimes = attributor.lifetimes.all
    carry_cost = CarryCost(thread.requests)
    compactions = frozenset(at for at, r in enumerate(thread.requests) if r.compacted_from)
    blamed: set[PartLifetime] = set()
    found = [
        *injections.findings(carry_cost),
        *_reads(lifetimes, carry_cost, compactions, blamed),
        *large_output(bill, dict(zip(thread.parts, lifetimes, strict=True)), blamed),
        *unused_tool(lifetimes, carry_cost, session.activity(document.turn).calls),
        *duplicate_instructions(lifetimes, carry_cost),
        *_of_a_bill(bill),
    ]
    not_run = list(_not_run_on_a_session(session, lifetimes, bill))
    if setup := session.setup():
        found += setup_rules.findings(SetupContext(session, document, setup, carry_cost, settings))
    else:
        not_run.append(NotRun(setup_rules.RULES, "the project's files are not on this machine"))
    return _advice(document, bill, found, not_run, settings.ignore)


def advise_on_a_period(bill: ItemisedBill, ignore: Sequence[Ignore] = ()) -> Advice:
    found = [*large_output(bill, {}, set()), *_of_a_bill(bill), *habits.unused_extensions(bill)]
    of_one_session = (*_ON_READS, "unused-tool", *ON_TEXT, *setup_rules.RULES)
    not_run = [*_not_run_on_a_bill(bill), NotRun(of_one_session, "they read one session's text")]
    if not any(len(use.sessions) >= FEWEST_SESSIONS for use in bill.extensions):
        why = f"fewer than {FEWEST_SESSIONS} of the logs show what was on offer"
        not_run.append(NotRun(ON_A_PERIOD, why))
    return _advice(None, bill, found, not_run, ignore)


def _advice(
    document: Document | None,
    bill: ItemisedBill,
    found: Sequence[Finding],
    not_run: Iterable[NotRun],
    ignore: Sequence[Ignore],
) -> Advice:
    wanted = (f for f in found if not any(entry.matches(f) for entry in ignore))
    kept = ranked(_noted_if_small(finding, bill) for finding in wanted)
    return Advice(
        document=document,
        basis=document.basis if document else bill.parts_basis,
        total=bill.total,
        findings=kept,
        ignored=len(found) - len(kept),
        not_run=tuple(not_run),
    )


def _noted_if_small(finding: Finding, bill: ItemisedBill) -> Finding:
    """Waste that is a sliver of the bill is not worth a change of habit."""
    is_priced = finding.cost or (bill.total and bill.sessions[1:])
    is_small = is_priced and not is_worth_a_change(finding.cost or 0, bill)
    is_waste = finding.rule in (*_ON_READS, *_ON_USAGE, *_ON_PARTS, "duplicate-instructions")
    return replace(finding, severity=Severity.NOTE) if is_small and is_waste else finding


def _of_a_bill(bill: ItemisedBill) -> Iterator[Finding]:
    for rule in (cache_misses, habits.large_head, habits.long_session, habits.polling):
        yield from rule(bill)


def _reads(
    lifetimes: Sequence[PartLifetime],
    carry_cost: CarryCost,
    compactions: frozenset[int],
    blamed: set[PartLifetime],
) -> Iterator[Finding]:
    """A copy that should not be there at all is added to `blamed`, and not also called too long."""
    for file in repeated_reads.files_of(lifetimes):
        reread = file.reread(compactions)
        blamed.update(file.repeated, file.replaced, reread)
        yield from repeated_reads.repeated_read(file, carry_cost)
        yield from repeated_reads.stale_read(file, carry_cost)
        yield from repeated_reads.reread_after_compaction(file, reread, carry_cost)


def _not_run_on_a_session(
    session: Session, lifetimes: Sequence[PartLifetime], bill: ItemisedBill
) -> Iterator[NotRun]:
    if session.is_repo_view:
        on_a_log = (*_ON_READS, *_ON_PARTS, *_ON_USAGE, *_ON_PRICES)
        yield NotRun(on_a_log, "they need a session's log")
        return
    calls = [each.call for each in lifetimes if each.call and each.block_type is BlockType.CALL]
    if (
        calls
        and not session.profile.has_known_tools
        and all(c.action is Action.OTHER for c in calls)
    ):
        yield NotRun(_ON_READS, "they need --read-tool, to name the tool that reads files")
    if not any(lifetime.block_type is BlockType.SCHEMA for lifetime in lifetimes):
        yield NotRun(("unused-tool",), "the log holds no tool definitions")
    yield from _not_run_on_a_bill(bill)


def _not_run_on_a_bill(bill: ItemisedBill) -> Iterator[NotRun]:
    if not bill.requests:
        yield NotRun((*_ON_USAGE, *_ON_PRICES), "the log holds no usage")
    elif not bill.total:
        yield NotRun(_ON_PRICES, "the model's price is not known")
