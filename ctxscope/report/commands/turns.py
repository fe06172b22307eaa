"""`turns` gives each turn a row, with a bar that shows the context growing."""

from collections.abc import Iterator, Mapping, Sequence

from ctxscope.analysis.cache_miss import missed_tokens
from ctxscope.analysis.turns import TurnSummary
from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.model.turn import Turn
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Bar,
    Block,
    Column,
    Divider,
    Gap,
    Heading,
    Hint,
    Paragraph,
    RenderOptions,
    Row,
    Table,
    number_column,
)
from ctxscope.report.palette import Span, Tone
from ctxscope.report.shorten import shorten

_WIDE = 100
_LONGEST_ACTIVITY = 300
_LEGEND = (
    "A turn is one request to the model. The provider reported its tokens, and the share of them "
    "that it read from the prompt cache. Change is the growth since the turn before. A row shows "
    "the prompt (>) if one is new, and otherwise what the model did in reply. The reply and its "
    "tool results add to the next row."
)


def report(
    session: Session,
    summaries: Sequence[TurnSummary],
    count_basis: Basis | None,
    subagent_refs: Mapping[str, str],
    named_turn: int | None,
    options: RenderOptions,
) -> Iterator[Block]:
    """`count_basis` is the basis of the summaries' counts, if they have any."""
    yield Paragraph(shorten(f"{session.agent} · {session.title}", 76), Tone.STRONG)
    yield Gap()
    yield Paragraph(" ".join(_totals(session)), public=True)
    yield Gap()
    if summaries:
        rows = _rows(session.turns, summaries, count_basis, named_turn)
        yield Table(_columns(count_basis), list(rows))
        yield from (Gap(), Paragraph(_LEGEND, Tone.MUTED, public=True))
        yield from _largest_miss(session.turns, options)
    elif session.turns:
        yield Paragraph("No turn matches --grep.", public=True)
    yield from _subagents(session, subagent_refs)


def _totals(session: Session) -> Iterator[str]:
    turns = session.turns
    compactions = sum(turn.compacted for turn in turns)
    compacted = f", and was compacted {wording.times(compactions)}" if compactions else ""
    yield f"This session has {numbers.plural(len(turns), 'turn')}{compacted}."
    peak = max(turns, key=lambda turn: turn.reported or 0, default=None)
    if peak and peak.reported:
        yield f"The context was largest on turn {peak.turn:,}, with {peak.reported:,} tokens."
    bill = session.bill
    if bill.total is not None:
        at_least = "at least " if bill.unpriced else ""
        of_subagents = numbers.dollars(bill.total - (bill.own or 0))
        share = f", of which its subagents cost {of_subagents}" if bill.subagents else ""
        yield f"The session cost {at_least}{numbers.dollars(bill.total)} at API prices{share}."
    if unreported := sum(turn.reported is None for turn in turns):
        yield f"The log has no usage for {numbers.plural(unreported, 'turn')}."


def _columns(count_basis: Basis | None) -> list[Column]:
    return [
        number_column("turn"),
        number_column("time", min_width=_WIDE),
        number_column("tokens"),
        *([number_column(count_basis)] if count_basis else []),
        Column(""),
        number_column("change"),
        number_column("cached"),
        number_column("cost"),
        number_column("so far", min_width=_WIDE),
        Column("prompt or reply", Align.FIT),
    ]


def _rows(
    turns: Sequence[Turn],
    summaries: Sequence[TurnSummary],
    count_basis: Basis | None,
    named_turn: int | None,
) -> Iterator[Row | Divider]:
    peak = max(turn.reported or 0 for turn in turns) or 1
    for turn, activity, growth, spent, counted in summaries:
        if divider := _divider(turn, turns):
            yield divider
        if turn.turn == named_turn:
            yield Divider(f"you asked for turn {named_turn}", Tone.ACCENT, public=True)
        what = Span(one_line(activity.action, _LONGEST_ACTIVITY))
        if activity.prompt:
            what = Span(f"> {one_line(activity.prompt, _LONGEST_ACTIVITY)}", Kind.PROMPT)
        yield [
            str(turn.turn),
            f"{turn.time.astimezone():%H:%M}" if turn.time else "-",
            "-" if turn.reported is None else f"{turn.reported:,}",
            *([numbers.tokens(counted or 0, count_basis)] if count_basis else []),
            Bar((turn.reported or 0) / peak, Kind.FILES),
            "" if growth is None else f"{growth:+,}",
            f"{(turn.cache_read or 0) / turn.reported:.0%}" if turn.reported else "-",
            numbers.dollars(turn.cost),
            numbers.dollars(spent),
            what,
        ]


def _divider(turn: Turn, turns: Sequence[Turn]) -> Divider | None:
    if turn.compacted:
        return Divider("the agent compacted the context", Kind.SUMMARY, public=True)
    if turn.parent and turn.parent != turn.turn - 1 and turns[turn.turn - 2].reported:
        return Divider(f"the session went back to turn {turn.parent}", public=True)
    if turn.parent and turn.model != turns[turn.parent - 1].model:
        return Divider(f"the model changed to {turn.model}", public=True)
    return None


def _largest_miss(turns: Sequence[Turn], options: RenderOptions) -> Iterator[Hint]:
    """A miss that follows a compaction is left out, since its row already shows the cause."""
    misses = {
        turn.turn: tokens
        for turn in turns
        if turn.parent
        and not turn.compacted
        and (tokens := missed_tokens(turns[turn.parent - 1], turn))
    }
    if misses:
        largest = max(misses, key=misses.__getitem__)
        others = f", as did {numbers.plural(len(misses) - 1, 'other')}" if len(misses) > 1 else ""
        purpose = f"Turn {largest:,} missed the prompt cache{others}. See what changed"
        yield Hint(purpose, wording.command("diff", wording.turn_ref(options, largest)))


def _subagents(session: Session, refs: Mapping[str, str]) -> Iterator[Block]:
    subagents = session.bill.subagents
    if not subagents:
        return
    count = numbers.plural(len(subagents), "subagent")
    yield Heading(f"This session started {count}. Each has its own context.", public=True)
    rows: list[Row] = [
        [
            refs[child.ref],
            f"{child.turns:,}",
            "-" if child.peak is None else numbers.rounded(child.peak),
            numbers.dollars(child.cost),
            child.label,
        ]
        for child in subagents
    ]
    figures = map(number_column, ("turns", "peak", "cost"))
    yield Table([Column("session"), *figures, Column("task", Align.FIT)], rows)
    yield Hint("See the first one's turns", wording.command("turns", refs[subagents[0].ref]))
