"""`turns` gives each turn a row, with a bar that shows the context growing."""

from collections.abc import Iterator, Mapping, Sequence

from ctxscope.analysis.cache_miss import missed_tokens
from ctxscope.analysis.timeline import events_of
from ctxscope.analysis.turns import PromptSummary, TurnSummary
from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn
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
    without_empty_columns,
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


_NO_USAGE = "A turn is one request to the model. ctxscope counted its tokens."
_PROMPT_LEGEND = (
    "A row is one prompt, with the turns that followed it. Peak is the largest of them, as the "
    "provider reported it. Costs leave out subagents."
)
_PROMPT_COLUMNS = (
    *map(number_column, ("turn", "time", "turns", "peak")),
    Column(""),
    number_column("cost"),
    Column("prompt", Align.FIT, public=True),
)


def report(
    session: Session,
    summaries: Sequence[TurnSummary],
    count_basis: Basis | None,
    subagent_refs: Mapping[str, str],
    named_turn: int | None,
    options: RenderOptions,
    prompts: Sequence[PromptSummary] | None = None,
) -> Iterator[Block]:
    """`count_basis` is the basis of the summaries' counts, if they have any."""
    title = Span(shorten(f"{session.agent} · {session.title}", 76), public_text=session.agent)
    yield Paragraph([title], Tone.STRONG, public=True)
    yield Gap()
    yield Paragraph(" ".join(_totals(session)), public=True)
    yield Gap()
    if prompts:
        yield Table(_PROMPT_COLUMNS, list(_prompt_rows(session.turns, prompts)))
        yield from (Gap(), Paragraph(_PROMPT_LEGEND, Tone.MUTED, public=True))
    elif summaries:
        rows = _rows(session.turns, summaries, count_basis, named_turn)
        yield without_empty_columns(Table(_columns(count_basis), list(rows)))
        yield from (
            Gap(),
            Paragraph(
                _LEGEND if any(t.reported for t in session.turns) else _NO_USAGE,
                Tone.MUTED,
                public=True,
            ),
        )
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
        Column("prompt or reply", Align.FIT, public=True),
    ]


def _rows(
    turns: Sequence[Turn],
    summaries: Sequence[TurnSummary],
    count_basis: Basis | None,
    named_turn: int | None,
) -> Iterator[Row | Divider]:
    """A column that no turn has a figure for is left empty."""
    sizes = [each.turn.reported or each.counted or 0 for each in summaries]
    peak = max(*sizes, *(turn.reported or 0 for turn in turns)) or 1
    has_usage, has_times = any(t.reported for t in turns), any(t.time for t in turns)
    has_costs = any(turn.cost is not None for turn in turns)
    dividers = _Dividers(turns)
    for (turn, activity, growth, spent, counted), size in zip(summaries, sizes, strict=True):
        yield from dividers.before(turn)
        if turn.turn == named_turn:
            yield Divider(f"you asked for turn {named_turn}", Tone.ACCENT, public=True)
        cached = f"{(turn.cache_read or 0) / turn.reported:.0%}" if turn.reported else "-"
        yield [
            str(turn.turn),
            _time(turn) * has_times,
            (f"{turn.reported:,}" if turn.reported else "-") * has_usage,
            *([numbers.tokens(counted or 0, count_basis)] if count_basis else []),
            Bar(size / peak, Kind.FILES),
            "" if growth is None else f"{growth:+,}",
            cached * has_usage,
            numbers.dollars(turn.cost) * has_costs,
            numbers.dollars(spent) * has_costs,
            _activity(activity),
        ]


def _prompt_rows(
    turns: Sequence[Turn], prompts: Sequence[PromptSummary]
) -> Iterator[Row | Divider]:
    highest = max(turn.reported or 0 for turn in turns) or 1
    dividers = _Dividers(turns)
    for prompt in prompts:
        first, *rest = prompt.turns
        peak = max(each.turn.reported or 0 for each in prompt.turns)
        yield from dividers.before(first.turn)
        yield [
            str(first.turn.turn),
            _time(first.turn),
            f"{len(prompt.turns):,}",
            f"{peak:,}" if peak else "-",
            Bar(peak / highest, Kind.FILES),
            numbers.dollars(prompt.cost),
            _activity(first.activity),
        ]
        for turn in (each.turn for each in rest if each.turn.compacted):
            yield Divider(f"the agent compacted at turn {turn.turn:,}", Kind.SUMMARY, public=True)


def _time(turn: Turn) -> str:
    return f"{turn.time.astimezone():%H:%M}" if turn.time else "-"


def _activity(activity: Activity) -> Span:
    if activity.prompt:
        return Span(f"> {one_line(activity.prompt, _LONGEST_ACTIVITY)}", Kind.PROMPT, "a prompt")
    tools = ", ".join(dict.fromkeys(call.tool for call in activity.calls))
    return Span(one_line(activity.action, _LONGEST_ACTIVITY), public_text=tools or "a reply")


class _Dividers:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns
        self._events = events_of(turns)
        self._day = ""

    def before(self, turn: Turn) -> Iterator[Divider]:
        day = f"{turn.time.astimezone():%A %Y-%m-%d}" if turn.time else self._day
        pause = self._events[turn.turn - 1].pause
        words = [day] if day != self._day else []
        words += [f"after a pause of {numbers.duration(pause)}"] if pause else []
        self._day = day
        if words:
            yield Divider(", ".join(words), public=True)
        yield from filter(None, [_divider(turn, self._turns)])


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
