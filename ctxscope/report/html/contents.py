"""This module gathers what a page shows, from the same results and blocks as the commands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxscope.analysis.advice.finding import AdviceSettings
from ctxscope.analysis.advice.run_rules import advise, advise_on_a_period
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.breakdown import breakdown
from ctxscope.analysis.cost.groupings import GroupKey
from ctxscope.analysis.dilution import Dilution, file_places, measure_dilution
from ctxscope.analysis.history import BranchHistory, follow_branch
from ctxscope.analysis.timeline import count_turns, events_of
from ctxscope.assembly import discovery
from ctxscope.assembly.attributions import describe
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.model.session import Session
from ctxscope.report import numbers, overview, wording
from ctxscope.report.blocks import Block, Chart, Heading, Paragraph, RenderOptions
from ctxscope.report.charts.data import CostMap, StackChart
from ctxscope.report.commands import advise as advice_report
from ctxscope.report.commands import compaction, cost, dilution, show
from ctxscope.report.overview import Answer
from ctxscope.report.palette import Tone

_FOLDED = RenderOptions()


class Section(NamedTuple):
    id: str
    title: str
    blocks: Sequence[Block]


class Page(NamedTuple):
    title: str
    lead: Sequence[Block]
    answers: Sequence[tuple[str, Answer]]
    """Each answer leads to the section with this id."""
    sections: Sequence[Section]


def of_a_session(
    session: Session, turn: int, bill: ItemisedBill, settings: AdviceSettings, options: Options
) -> Page:
    document = session.document(turn)
    history = follow_branch(session, turn)
    advice = advise(session, document, settings)
    totals = session.bill if turn == len(session.turns) else bill.totals
    answers = [
        ("timeline", overview.fullness(document)),
        ("money", overview.spending(totals, bill)),
        ("compactions", overview.losses(len(history.compactions), history, may_quote=False)),
    ]
    times = [each.time.astimezone() for each in session.turns[:turn] if each.time]
    days = " to ".join(dict.fromkeys(f"{time:%Y-%m-%d}" for time in (*times[:1], *times[-1:])))
    facts = (document.model, numbers.plural(turn, "turn"), days)
    lead = [
        Paragraph(session.title, Tone.STRONG),
        Paragraph(" · ".join(filter(None, facts)), Tone.MUTED, public=True),
    ]
    timeline, *details = _about_turns(session, turn, history)
    sections = [
        Section("findings", "What to change", [*advice_report.findings(advice, {}, _FOLDED)]),
        timeline,
        _money(bill, options),
        *details,
        _savings(bill),
        _method(bill, wording.method(document), *advice_report.limits(advice)),
    ]
    return Page(f"A session of {session.agent}", lead, answers, sections)


def of_a_period(bill: ItemisedBill, scope: str, settings: AdviceSettings, options: Options) -> Page:
    """Its charts of turns are those of the dearest session."""
    advice = advise_on_a_period(bill, settings.ignore)
    refs = discovery.short_refs(each.ref for each in bill.sessions)
    dearest = next(row.session for row in bill.groupings.rows(GroupKey.SESSION) if row.session)
    session = open_ref(dearest.ref, options).session
    last = len(session.turns)
    about_turns = _about_turns(session, last, follow_branch(session, last)) if last else []
    named = (s._replace(title=f"{s.title}, in the dearest session") for s in about_turns)
    sections = [
        Section("findings", "What to change", [*advice_report.findings(advice, refs, _FOLDED)]),
        _money(bill, options),
        Section("sessions", "By day and session", [*_by_session(_view(bill, options))]),
        _savings(bill),
        *named,
        _method(bill, *advice_report.limits(advice)),
    ]
    _, totals = cost.title(bill, scope)
    counts = (
        numbers.plural(len(bill.sessions), "session"),
        numbers.plural(len(bill.requests), "request"),
    )
    lead = [Paragraph(" · ".join(counts), Tone.MUTED, public=True), totals]
    answers = [("money", overview.spending(bill.totals, bill, "The period cost"))]
    return Page(scope, lead, answers, sections)


def _view(bill: ItemisedBill, options: Options) -> cost.CostView:
    return cost.CostView(bill, "", discovery.short_refs, lambda row: describe(row, options))


def _money(bill: ItemisedBill, options: Options) -> Section:
    blocks: list[Block] = [Paragraph("The log holds no usage, so it has no bill.", public=True)]
    if bill.requests:
        view = _view(bill, options)
        chart = CostMap(cost.named_shares(bill, breakdown(bill), view.short_refs), bool(bill.total))
        blocks = [Chart(chart, public=True), *cost.causes(view)]
    return Section("money", "Where the money went", blocks)


def _by_session(view: cost.CostView) -> Iterator[Block]:
    if (days := cost.day_chart(view.bill)).costs:
        yield Chart(days, public=True)
    if view.bill.groupings.rows(GroupKey.PROJECT)[1:]:
        yield from cost.grouping(view, GroupKey.PROJECT, _FOLDED)
    yield from cost.grouping(view, GroupKey.SESSION, _FOLDED)


def _savings(bill: ItemisedBill) -> Section:
    none = Paragraph(cost.NO_SAVING, public=True)
    if not bill.total:
        none = Paragraph("With no price, there is no saving to work out.", public=True)
    return Section(
        "savings", "What would have saved most", [*cost.savings(bill, _FOLDED)] or [none]
    )


def _method(bill: ItemisedBill, *notes: str) -> Section:
    lines = (*notes, *(cost.footnotes(bill) if bill.requests else ()))
    blocks = [Paragraph(line, Tone.MUTED, public=True) for line in lines]
    return Section("method", "How this was measured", blocks)


def _about_turns(session: Session, last: int, history: BranchHistory) -> list[Section]:
    turns = session.turns[:last]
    counted = [count for count, _ in zip(count_turns(session), turns, strict=False)]
    peak = max(turns, key=lambda turn: turn.reported or counted[turn.turn - 1].size).turn
    document = session.document(peak)
    chart = StackChart(turns, events_of(turns), counted, document.threshold)
    measured = measure_dilution(
        session, document, history if peak == last else follow_branch(session, peak)
    )
    past = [*compaction.each_compaction(history.compactions, document, _FOLDED)]
    return [
        Section("timeline", "What filled the context", [Chart(chart, public=True)]),
        Section("peak", f"The largest context, on turn {peak:,}", [*_peak(session, measured)]),
        Section("compactions", "What each compaction dropped", past),
    ]


def _peak(session: Session, measured: Dilution) -> Iterator[Block]:
    document = measured.document
    yield Paragraph(f"{wording.occupancy(document)} {wording.authorship(document)}", public=True)
    yield from dilution.places(measured, list(file_places(session, measured)), _FOLDED)
    yield Heading("Largest parts", public=True)
    yield show.largest_parts(document)
