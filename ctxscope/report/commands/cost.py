"""`cost` reports a bill: on one screen by default, or as the rows of one grouping."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from ctxscope.analysis.cache_miss import MissReason
from ctxscope.analysis.cost.attribution import Overhead
from ctxscope.analysis.cost.bill import ItemisedBill, MissGroup
from ctxscope.analysis.cost.breakdown import Cause, Share
from ctxscope.analysis.cost.extensions import FEWEST_SESSIONS, ExtensionUse, UseState
from ctxscope.analysis.cost.groupings import OF_WHOLE_REQUESTS, OTHER, CostRow, GroupKey
from ctxscope.analysis.cost.unlogged import Unlogged
from ctxscope.analysis.cost.what_if import HANDOFF_NOTE, Change, Lever, Saving
from ctxscope.model.basis import Basis
from ctxscope.model.enums import Action, ExtensionType, Kind
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Bar,
    Block,
    Chart,
    Column,
    Gap,
    Heading,
    Paragraph,
    RenderOptions,
    Row,
    Table,
    not_shown,
    number_column,
)
from ctxscope.report.charts.data import CostTile, DayChart
from ctxscope.report.palette import KIND_STYLES, Span, Tone

_KINDS_SHOWN = 7
_DEAREST_SHOWN = 2
_SAVINGS_SHOWN = 3
_ROWS_SHOWN = 20
_SMALLEST_SHARE = 0.01
_SMALLEST_COST_SHOWN = 0.0005
_BAR_WIDTH = 20
_LONGEST_PROMPT = 200
_OVERHEADS = {
    Overhead.UNSEEN_HEAD: Span("Unseen head (system prompt, tools)", Kind.UNSEEN),
    Overhead.CACHE_MISSES: Span("Cache misses", Tone.BAD),
    Overhead.OUTPUT: Span("Output", Kind.PROMPT),
    Overhead.SUBAGENTS: Span("Subagents", Kind.TOOLS),
    Overhead.SIDE_REQUESTS: Span("Summaries, searches and extra passes", Kind.SUMMARY),
}
_MISS_CAUSES = {
    MissReason.MODEL: "a change of model",
    MissReason.IDLE: "a pause",
    MissReason.COMPACTION: "a compaction",
    MissReason.EDIT: "a change of tools or instructions",
    MissReason.THINKING: "dropped thinking",
    MissReason.HISTORY: "a changed message",
    MissReason.UNKNOWN: "an unknown cause among the messages",
}
_UNNAMED: dict[str, str] = {
    Overhead.OUTPUT: "replies and thinking",
    Kind.HISTORY: "prompts and replies",
}
_ROUND_TRIPS = {Action.WAIT: "only waited", Action.PLAN: "only updated a to-do list"}
_UNLOGGED = {
    Unlogged.OUTPUT: ("the true size of {} reply", "the true size of {} replies"),
    Unlogged.SUBAGENTS: ("{} subagent", "{} subagents"),
    Unlogged.SUMMARIES: ("{} summary", "{} summaries"),
    Unlogged.REQUESTS: ("{} turn with no usage", "{} turns with no usage"),
}
_COUNTS_CALLS = (GroupKey.COMMAND, GroupKey.FILE, GroupKey.TOOL, *map(GroupKey, ExtensionType))
NO_SAVING = "None of the usual changes would have saved 1% of the bill."
_HELD_FIXED = "These estimates hold the agent's behaviour fixed. They overlap, so do not add them."
_ASSUMPTIONS = {
    Lever.FRESH_AFTER_IDLE: "A pause is long if it outlasts the cache. "
    f"The work is taken to go on from a note of {HANDOFF_NOTE:,} tokens. "
    "The range runs from heavy rereading after each restart to none.",
    Lever.COMPACT_AT: "The range runs from heavy rereading after each compaction to none. "
    "What a summary loses is not priced.",
    Lever.CAP_OUTPUT: "Reads of files are left whole. At the low end, the agent spends one more "
    "request on each cut result, to get as much again.",
    Lever.WITHOUT: "The low end counts only what was sent unasked, and the high end its calls and "
    "results too. Both include its part of each cache miss. What lies in the unseen head is not "
    "counted.",
}


class CostView(NamedTuple):
    bill: ItemisedBill
    scope: str
    """This names what was billed, such as `All projects, since 2026-03-01`."""
    short_refs: Callable[[Sequence[str]], dict[str, str]]
    describe: Callable[[CostRow], str]
    """This reads a prompt's text, or a session's title, from its log."""


def report(
    view: CostView, by: GroupKey | None, what_if: Saving | None, options: RenderOptions
) -> Iterator[Block]:
    bill = view.bill
    yield from title(bill, view.scope)
    if what_if:
        yield from _what_if(bill, what_if)
    if by:
        yield from grouping(view, by, options)
    elif not what_if:
        yield from _overview(view, options)
    yield Gap()
    yield from (Paragraph(note, Tone.MUTED, public=True) for note in footnotes(bill))
    if not by and not what_if:
        others = "--by prompt, command, file, session, skill or server shows more."
        yield Paragraph(others, Tone.MUTED)


def title(bill: ItemisedBill, scope: str) -> Iterator[Block]:
    sessions = [numbers.plural(len(bill.sessions), "session")] if bill.sessions[1:] else []
    requests = numbers.plural(len(bill.requests), "request")
    if others := sum(len(each.requests) for each in bill.threads if not each.is_main):
        requests += f", {others:,} of them by subagents or for summaries"
    heading = " · ".join([scope, *sessions, requests])
    yield Paragraph(heading, Tone.STRONG, public=True)
    tokens = bill.tokens
    sent = sum(tokens) - tokens.output
    usage = (
        f"{numbers.rounded(sent)} tokens in ({tokens.cache_read / max(sent, 1):.0%} cached) "
        f"and {numbers.rounded(tokens.output)} out"
    )
    if sum(amount.count for amount in bill.unpriced.values()) == len(bill.requests):
        yield Paragraph(f"The logs report {usage}. No price is known.", public=True)
    else:
        total = numbers.dollars(bill.total)
        yield Paragraph(f"The logs report {usage}. That is {total} at API prices.", public=True)


def _overview(view: CostView, options: RenderOptions) -> Iterator[Block]:
    bill = view.bill
    kinds = bill.groupings.rows(GroupKey.KIND)
    shown = list(options.fold(kinds, _KINDS_SHOWN))
    if rest := kinds[len(shown) :]:
        cost, tokens = sum(row.cost for row in rest), sum(row.tokens for row in rest)
        shown.append(CostRow(cost, tokens, key=f"{len(rest)} other kinds"))
    yield from (Gap(), _kind_table(bill, shown))
    yield from _days(bill)
    yield Gap()
    yield from causes(view)
    yield from savings(bill, options)


def causes(view: CostView) -> Iterator[Block]:
    yield from (Paragraph(line, public=True) for line in findings(view.bill))
    yield from _dearest(view)


def large_savings(bill: ItemisedBill) -> list[Saving]:
    return [saving for saving in bill.savings if saving.likely >= bill.total * _SMALLEST_SHARE]


def savings(bill: ItemisedBill, options: RenderOptions) -> Iterator[Block]:
    if found := large_savings(bill):
        columns = [number_column("saving"), number_column("share"), number_column("range")]
        rows = [_saving_row(bill, saving) for saving in options.fold(found, _SAVINGS_SHOWN)]
        yield from (Gap(), Table([*columns, Column("if you had", Align.FIT, public=True)], rows))
        yield Paragraph(_HELD_FIXED, Tone.MUTED, 2, public=True)


def kind_name(key: str) -> Span:
    if key in _OVERHEADS:
        return _OVERHEADS[Overhead(key)]
    if key == Kind.UNSEEN:
        return Span("Unseen, later in the session", Kind.UNSEEN)
    return wording.kind_name(Kind(key)) if key in KIND_STYLES else Span(key, Tone.MUTED)


def named_shares(
    bill: ItemisedBill,
    shares: Sequence[Share],
    short_refs: Callable[[Sequence[str]], dict[str, str]],
) -> list[CostTile]:
    refs = short_refs([each.ref for each in bill.sessions]) if bill.sessions[1:] else {}

    def tile(share: Share, kind: str, name: Span) -> CostTile:
        inside = [
            tile(inner, kind, Span(_share_name(inner.key, kind, refs), name.colour))
            for inner in share.inside
        ]
        cause = share.key if isinstance(share.key, Cause) else None
        return CostTile(name, share.cost if bill.total else share.tokens, inside, cause)

    return [tile(share, str(share.key), kind_name(str(share.key))) for share in shares]


def _share_name(key: str | Cause, kind: str, refs: Mapping[str, str]) -> str:
    if isinstance(key, Cause):
        return f"{refs[key.session]}@{key.turn}" if key.session in refs else f"turn {key.turn:,}"
    if kind == Overhead.CACHE_MISSES and key:
        return (
            "no known cause"
            if key == MissReason.UNKNOWN
            else f"after {_MISS_CAUSES[MissReason(key)]}"
        )
    return key or _UNNAMED.get(kind, "other text")


def _weight(bill: ItemisedBill, row: CostRow) -> float:
    """Return a row's share of the cost or, if nothing has a price, of the tokens."""
    return row.cost / bill.total if bill.total else row.tokens / max(sum(bill.tokens), 1)


def _figures(bill: ItemisedBill, row: CostRow, basis: Basis) -> Row:
    mark = "~" if basis is Basis.ESTIMATED else ""
    return [
        _cost_cell(row.cost, mark),
        numbers.share(_weight(bill, row), 1),
        mark + numbers.rounded(round(row.tokens)),
    ]


def _cost_cell(cost: float, mark: str = "") -> str:
    if abs(cost) < _SMALLEST_COST_SHOWN:
        return "<$0.001" if cost > 0 else "-"
    return mark + numbers.dollars(cost)


def _figure_columns() -> list[Column]:
    return [number_column("cost"), number_column("share"), number_column("tokens")]


def _kind_table(bill: ItemisedBill, rows: Sequence[CostRow]) -> Table:
    largest = max(_weight(bill, row) for row in rows) or 1
    cells: list[Row] = []
    for row in rows:
        name = kind_name(row.key)
        is_reported = row.key in (Overhead.OUTPUT, Overhead.SUBAGENTS, Overhead.SIDE_REQUESTS)
        bar = Bar(_weight(bill, row) / largest, name.colour, _BAR_WIDTH)
        cells.append(
            [*_figures(bill, row, Basis.REPORTED if is_reported else bill.parts_basis), bar, name]
        )
    return Table([*_figure_columns(), Column(""), Column("kind", Align.FIT, public=True)], cells)


def day_chart(bill: ItemisedBill) -> DayChart:
    rows = (row for row in bill.groupings.rows(GroupKey.DAY) if row.key != OTHER and row.cost)
    return DayChart({date.fromisoformat(row.key): row.cost for row in rows})


def _days(bill: ItemisedBill) -> Iterator[Block]:
    chart = day_chart(bill)
    if len(chart.costs) > 1:
        yield from (Gap(), Chart(chart, public=True))


def miss_cause(group: MissGroup) -> str:
    return (
        "an unlogged change before the messages" if group.is_in_head else _MISS_CAUSES[group.reason]
    )


def findings(bill: ItemisedBill) -> Iterator[str]:
    least = bill.total * _SMALLEST_SHARE
    if groups := [group for group in bill.misses[:3] if group.cost > least]:
        named = [f"{miss_cause(group)} ({numbers.dollars(group.cost)})" for group in groups]
        yield f"The cache missed mostly after {wording.and_list(named)}."
    for action, requests in bill.round_trips.items():
        if (cost := sum(request.old_cost for _, request in requests)) > least:
            yield (
                f"{numbers.plural(len(requests), 'turn')} {_ROUND_TRIPS[action]}, and paid "
                f"{numbers.dollars(cost)} to read the context again."
            )
    yield from never_used(bill)


def never_used(bill: ItemisedBill) -> Iterator[str]:
    if unused := [use for use in bill.extensions if use.is_waste]:
        counts = ((sum(use.extension.type is t for use in unused), t) for t in ExtensionType)
        named = [numbers.plural(count, type_) for count, type_ in counts if count]
        cost = sum(use.cost for use in unused)
        yield f"You paid {numbers.dollars(cost)} to list {wording.and_list(named)} never used."


def _dearest(view: CostView) -> Iterator[Block]:
    bill = view.bill
    cells: list[Row] = []
    for by in (GroupKey.PROMPT, GroupKey.COMMAND, GroupKey.FILE):
        rows = [row for row in bill.groupings.rows(by)[: _DEAREST_SHOWN + 1] if row.key != OTHER][
            :_DEAREST_SHOWN
        ]
        for row, name in zip(rows, _names(view, by, rows), strict=True):
            count = numbers.plural(row.count, "turn" if by is GroupKey.PROMPT else "call")
            if not row.count:
                count = "from before"
            if row.unasked_cost * 2 > row.cost:
                count = "sent unasked"
            figures = _figures(bill, row, bill.basis_of(by))[:2]
            cells.append([*figures, count, Span(by, Tone.MUTED), name])
    if cells:
        columns = [*_figure_columns()[:2], number_column(""), Column("dearest", public=True)]
        yield from (Gap(), Table([*columns, Column("", Align.FIT, public=True)], cells))


def _names(view: CostView, by: GroupKey, rows: Sequence[CostRow]) -> list[Span]:
    refs = view.short_refs([row.session.ref for row in rows if row.session])
    names = []
    for row in rows:
        if row.session:
            ref = refs[row.session.ref]
            if row.first_request:
                turn = row.first_request.turn
                ref = f"{ref}@{turn}" if view.bill.sessions[1:] else f"turn {turn}"
            text = one_line(view.describe(row), _LONGEST_PROMPT)
            names.append(
                Span(
                    f"{ref} · {text}" if text else ref,
                    public_text=row.key if os.sep in ref else ref,
                )
            )
        elif row.key == OTHER:
            names.append(Span(f"everything that belongs to no {by}", Tone.MUTED))
        else:
            names.append(Span(row.key + (" +" if row.compound_calls * 2 > row.count else "")))
    return names


def grouping(view: CostView, by: GroupKey, options: RenderOptions) -> Iterator[Block]:
    bill = view.bill
    everything = bill.groupings.rows(by)
    if by is GroupKey.KIND:
        yield from (Gap(), _kind_table(bill, everything))
        yield from _misses(view)
        return
    named = [row for row in everything if row.key != OTHER]
    if by is GroupKey.DAY:
        named.sort(key=lambda row: row.key, reverse=True)
        yield from _days(bill)
    shown = options.fold(named, _ROWS_SHOWN)
    rows = [*shown, *(row for row in everything if row.key == OTHER)]
    extra = _EXTRA_COLUMNS.get(by)
    cells: list[Row] = [
        [
            *_figures(bill, row, bill.basis_of(by)),
            f"{row.count:,}" if row.count else "",
            *([extra[1](row)] if extra else []),
            name,
        ]
        for row, name in zip(rows, _names(view, by, rows), strict=True)
    ]
    # A session's requests include those of its subagents, which its turns do not.
    counted = "requests" if by in OF_WHOLE_REQUESTS else "calls" if by in _COUNTS_CALLS else "turns"
    counts = [counted, *(extra[:1] if extra else ())]
    columns = [*_figure_columns(), *map(number_column, counts), Column(by, Align.FIT, public=True)]
    yield from (Gap(), Table(columns, cells))
    yield from not_shown(named, shown)
    if note := _note_on(by, shown):
        yield Paragraph(note, Tone.MUTED, 2, public=True)
    if by.value in tuple(ExtensionType):
        yield from _unused(bill, ExtensionType(by.value), options)


def _dollars_if_any(cost: float) -> str:
    return _cost_cell(cost) if cost else ""


_EXTRA_COLUMNS: dict[GroupKey, tuple[str, Callable[[CostRow], str]]] = {
    GroupKey.COMMAND: ("a call", lambda row: _dollars_if_any(row.count and row.cost / row.count)),
    GroupKey.FILE: ("of it edits", lambda row: _dollars_if_any(row.edit_cost)),
    GroupKey.PROMPT: (
        "began at",
        lambda row: numbers.rounded(row.first_request.size) if row.first_request else "",
    ),
}


def _note_on(by: GroupKey, rows: Sequence[CostRow]) -> str | None:
    if by is GroupKey.PROMPT:
        return "A prompt has all that was spent until the next one, with its subagents."
    if by not in _COUNTS_CALLS:
        return None
    note = "A row has its calls and results, for as long as they were carried, and no cache misses."
    if any(row.compound_calls * 2 > row.count for row in rows):
        note += " A + marks a command that mostly ran with others, whose output is counted with it."
    if by is GroupKey.SERVER:
        note += " A server's definitions count only where the log holds them."
    return note


def _misses(view: CostView) -> Iterator[Block]:
    groups = view.bill.misses
    refs = view.short_refs([group.misses[0].spending.thread.ref for group in groups])
    rows: list[Row] = []
    for group in groups:
        each, request, _ = group.misses[0]
        row = CostRow(group.cost, group.tokens)
        worst = f"{refs[each.thread.ref]}@{request.turn}"
        figures = _figures(view.bill, row, view.bill.parts_basis)
        rows.append([*figures, f"{len(group.misses):,}", miss_cause(group), worst])
    if rows:
        cause = Column("the cache missed after", public=True)
        columns = [*_figure_columns(), number_column("turns"), cause, Column("dearest", Align.FIT)]
        yield from (Gap(), Table(columns, rows))
        note = (
            "A miss costs what was paid above the price of a cache read. `ctxscope diff` shows one."
        )
        yield Paragraph(note, Tone.MUTED, 2, public=True)


def _unused(bill: ItemisedBill, type_: ExtensionType, options: RenderOptions) -> Iterator[Block]:
    sent = [use for use in bill.extensions if use.extension.type is type_ and use.requests]
    yield Heading("What it cost to offer them, and how often they were used", public=True)
    own = {each.session.ref for each in bill.threads if each.requests}
    showing = set().union(*(use.sessions for use in sent))
    if sent:
        shown = options.fold(sent, _ROWS_SHOWN)
        columns = [*map(number_column, ("cost", "tokens", "sessions", "requests", "used"))]
        rows = [_use_row(use, bill.parts_basis) for use in shown]
        yield Table([*columns, Column(type_, Align.FIT, public=True)], rows)
        yield from not_shown(sent, shown)
    if blind := len(own - showing):
        text = f"Not observed: {blind:,} of {len(own):,} logs do not show the {type_}s on offer."
        yield Paragraph(text, Tone.MUTED, 2, public=True)
    if any(use.state is UseState.NOT_OBSERVED for use in sent):
        text = f"It takes {FEWEST_SESSIONS} sessions without a use to say “never”."
        yield Paragraph(text, Tone.MUTED, 2, public=True)


def _use_row(use: ExtensionUse, basis: Basis) -> Row:
    used = {
        UseState.USED: Span(f"{use.uses:,}"),
        UseState.UNUSED: Span("never", Tone.WARNING),
        UseState.NOT_OBSERVED: Span("not observed", Tone.MUTED),
    }
    counts = (f"{len(use.sessions):,}", f"{use.requests:,}")
    size = numbers.tokens(use.tokens, basis)
    name = use.extension.name + (" (built in)" if use.is_built_in else "")
    return [_cost_cell(use.cost), size, *counts, used[use.state], name]


def change_in_words(change: Change) -> str:
    """The words follow `If you had`."""
    tokens = numbers.rounded(change.tokens)
    return {
        Lever.FRESH_AFTER_IDLE: "started afresh after each long pause",
        Lever.COMPACT_AT: f"compacted at {tokens} tokens",
        Lever.CAP_OUTPUT: f"capped tool output at {tokens} tokens",
        Lever.WITHOUT: f"done without {one_line(change.name)}",
        Lever.SMALLER_HEAD: f"cut up to {tokens} tokens of set-up",
    }[change.lever]


def _range(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(map(numbers.dollars, (low, high))))


def _saving_row(bill: ItemisedBill, saving: Saving) -> Row:
    return [
        Span(f"~{numbers.dollars(saving.likely)}", Tone.GOOD),
        numbers.share(saving.likely, bill.total),
        _range(saving.low, saving.high) if saving.low < saving.high else "",
        change_in_words(saving.change),
    ]


def _what_if(bill: ItemisedBill, saving: Saving) -> Iterator[Block]:
    yield Heading(f"If you had {change_in_words(saving.change)}", public=True)
    if not saving.times and not saving.likely:
        text = "That would never have applied, so it saves nothing."
        if saving.change.lever is Lever.WITHOUT:
            text = "The logs name no such file, server or skill. It may lie in the unseen head."
        yield Paragraph(text, indent=2, public=True)
        return
    likely = abs(saving.likely)
    outcome = "saved" if saving.likely >= 0 else "added"
    spread = _range(saving.low, saving.high)
    could_be = "" if spread == numbers.dollars(likely) else f" The saving could be {spread}."
    yield Paragraph(
        f"That would have {outcome} about {numbers.dollars(likely)}, which is "
        f"{numbers.share(likely, bill.total)} of the bill.{could_be} "
        f"It would have applied {wording.times(saving.times)}.",
        indent=2,
        public=True,
    )
    assumed = f"The agent's behaviour is held fixed. {_ASSUMPTIONS[saving.change.lever]}"
    yield Paragraph(assumed, Tone.MUTED, 2, public=True)


def footnotes(bill: ItemisedBill) -> Iterator[str]:
    if unlogged := bill.unlogged:
        named = [
            _UNLOGGED[what][gap.count > 1].format(f"{gap.count:,}")
            for what, gap in unlogged.items()
        ]
        low, high = (
            sum(ends) for ends in zip(*((g.low, g.high) for g in unlogged.values()), strict=True)
        )
        more = f"An estimated {_range(low, high)} more was billed and not logged"
        yield f"{more}: {wording.and_list(named)}."
    for model, amount in bill.unpriced.items():
        tokens = numbers.rounded(round(amount.tokens))
        yield f"{model} has no known price, so its {tokens} tokens are in no dollar figure."
    verb = "estimated (~)" if bill.parts_basis is Basis.ESTIMATED else "counted"
    yield f"ctxscope {verb} the split into parts. On a subscription, read the shares."
