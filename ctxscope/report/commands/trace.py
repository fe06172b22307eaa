"""`trace` reports when a sentence or a file entered, where it sat, and why it left.

Without a text, it reports whether each rule is still in the context.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ctxscope.analysis.dilution import Dilution, DirectiveStatus
from ctxscope.analysis.loss_cause import LossKind
from ctxscope.analysis.trace.follow import EventKind, Trace, TraceEvent, TracePoint
from ctxscope.model.enums import Kind, Origin
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Column,
    Gap,
    Heading,
    Hint,
    Paragraph,
    Quote,
    RenderOptions,
    Row,
    Table,
    not_shown,
    number_column,
)
from ctxscope.report.charts.data import TurnBar, TurnChart, TurnEvent
from ctxscope.report.palette import KIND_STYLES, Span, Tone

SIGNS = {
    EventKind.ENTERED: Span("●", Tone.GOOD),
    EventKind.LOST: Span("✗", Tone.BAD),
    EventKind.RETURNED: Span("●", Tone.GOOD),
}
_LOSSES = {
    LossKind.COMPACTION: "the agent compacted the conversation",
    LossKind.REWIND: "the session went back to an earlier point",
    LossKind.CLEARED_RESULT: "the agent cleared an old tool result",
    LossKind.REWRITTEN_HISTORY: "the agent rewrote the history",
}
_EVENTS_SHOWN = 8
_LATER_SHOWN = 4
_SAMPLES_OF_A_RUN = 4
_TURNS_SHOWN = 14
_OWN_RULES_SHOWN = 10
_FILE_RULES_SHOWN = 4


class RuleGroup(NamedTuple):
    heading: Heading
    statuses: Sequence[DirectiveStatus]
    shown: Sequence[DirectiveStatus]


def report(trace: Trace, options: RenderOptions) -> Iterator[Block]:
    document = trace.document
    yield from (Paragraph(wording.heading(document), Tone.STRONG, public=True), Gap())
    yield Paragraph(trace.path or f"“{trace.text}”", public=True)
    yield Paragraph(answer(trace), Tone.GOOD if trace.is_present else Tone.BAD, public=True)
    if not trace.events:
        yield from _no_match(trace, options)
        return
    if trace.is_present and _last_copy_kind(trace) is Kind.SUMMARY:
        yield Paragraph("A compaction's summary now quotes it.", public=True)
    if lines := lines_held(trace, document.turn):
        yield Paragraph(lines, public=True)
    yield from _events(trace, options)
    yield Heading("Turn by turn", public=True)
    yield from turn_table(trace, options)
    yield from _later_sentences(trace, options)
    caveats = [] if trace.is_present or trace.path else [wording.WORD_FOR_WORD]
    if any(point.copies > 1 for point in trace.points):
        caveats.append("Where there are several copies, the figures describe the last one.")
    yield from wording.footnotes(document, *caveats, wording.DEPTH)
    last = trace.events[-1]
    if last.loss and last.loss.kind is LossKind.COMPACTION:
        command = wording.command("compaction", *wording.ref_words(document, options, last.turn))
        yield Hint("See what else that compaction dropped", command)


def answer(trace: Trace) -> str:
    """Say whether the text is in the context and, where that is known, why it is not."""
    if not trace.events:
        never = "It was never in the context."
        if trace.document.missing:
            never = "It is not in the part of the context that the log holds."
        return f"{never} {trace.absence}." if trace.absence else never
    last = trace.events[-1]
    if last.loss:
        return f"It was lost at turn {last.turn:,}, when {_LOSSES[last.loss.kind]}."
    return f"It has been in the context since turn {last.turn:,}."


def _last_copy_kind(trace: Trace) -> Kind | None:
    return next((point.kind for point in trace.points if point.turn == trace.document.turn), None)


def lines_held(trace: Trace, turn: int) -> str | None:
    """Say which lines of a file the agent had, on the last turn up to this one that held any."""
    for point in reversed(trace.points):
        if point.lines and point.turn <= turn:
            return f"On turn {point.turn:,} the agent had {numbers.lines(point.lines)}."
    return None


def chart(trace: Trace) -> TurnChart:
    """The chart shows the text's share of the context on each turn."""
    return TurnChart(
        [TurnBar(point.turn, point.share or 0, point.kind) for point in trace.points],
        [TurnEvent(event.turn, SIGNS[event.event], event.event) for event in trace.events],
    )


def share_range(trace: Trace) -> str:
    """Name the text's largest share of the context, and its last."""
    held = [point for point in trace.points if point.share is not None]
    if not held:
        return ""
    ends = max(held, key=lambda point: point.share or 0), held[-1]
    shares = (f"{numbers.small_share(point.share or 0)} on turn {point.turn:,}" for point in ends)
    return f"its share: {' → '.join(dict.fromkeys(shares))}"


def turn_table(trace: Trace, options: RenderOptions) -> Iterator[Block]:
    """A run of similar turns is cut to a few of them."""
    runs = [list(run) for _, run in groupby(trace.points, key=lambda point: point.copies > 0)]
    if options.show_all:
        runs = [[point] for point in trace.points]
    shown = options.fold_to_last([row for run in runs for row in _rows(run, trace)], _TURNS_SHOWN)
    titles = ("turn", "context size", "its share", "depth", "tokens after it", "copies")
    yield Table([*map(number_column, titles), Column("found in", Align.FIT, public=True)], shown)
    if len(shown) < len(trace.points):
        yield Paragraph(
            "These are sample turns. Add --all to see each.", Tone.MUTED, 2, public=True
        )


def _rows(run: Sequence[TracePoint], trace: Trace) -> Iterator[Row]:
    if not run[0].copies:
        was_there = bool(trace.events) and trace.events[0].turn < run[0].turn
        state = Span("(gone)", Tone.BAD) if was_there else Span("(not yet)", Tone.MUTED)
        yield [numbers.line_ranges([(run[0].turn, run[-1].turn)]), "", "", "", "", "0", state]
        return
    samples = {
        step * (len(run) - 1) // (_SAMPLES_OF_A_RUN - 1) for step in range(_SAMPLES_OF_A_RUN)
    }
    for point in (run[at] for at in sorted(samples)):
        lines = f", {numbers.lines(point.lines)}" if point.lines else ""
        yield [
            f"{point.turn}",
            numbers.tokens(point.size, trace.document.size_basis),
            numbers.small_share(point.share or 0),
            f"{point.depth:.2f}",
            numbers.tokens(point.tokens_since or 0, trace.document.parts_basis),
            f"{point.copies:,}",
            Span(KIND_STYLES[point.kind].name + lines, point.kind) if point.kind else "",
        ]


def _no_match(trace: Trace, options: RenderOptions) -> Iterator[Block]:
    document = trace.document
    if not trace.nearest:
        command = wording.command("trace", *wording.ref_words(document, options))
        yield Hint("List the rules that ctxscope found", command)
        return
    yield Heading("These sentences are the most similar")
    yield from (Quote(sentence) for sentence in trace.nearest)
    yield wording.trace_hint("Follow the first", trace.nearest[0], document, options)


def _events(trace: Trace, options: RenderOptions) -> Iterator[Block]:
    first, *rest = trace.events
    shown = [first, *options.fold_to_last(rest, _EVENTS_SHOWN)]
    rows: list[Row] = [
        [f"{event.turn}", Span(event.event, SIGNS[event.event].colour), _cause(event)]
        for event in shown
    ]
    columns = [Column("event", public=True), Column("cause", Align.FIT, public=True)]
    yield from (Gap(), Table([number_column("turn"), *columns], rows))
    yield from not_shown(trace.events, shown, "events in between")


def _cause(event: TraceEvent) -> Span:
    return Span(event.cause, public_text="in the conversation" if event.quotes else None)


def _later_sentences(trace: Trace, options: RenderOptions) -> Iterator[Block]:
    """Other people's sentences that share its words nearly always have nothing to do with it."""
    mentions = [later for later in trace.later if options.show_all or later.typed]
    if not mentions:
        return
    yield Heading("These later sentences share words with it")
    shown = options.fold_to_last(mentions, _LATER_SHOWN)
    for later in shown:
        where = "" if later.typed or later.origin is Origin.MODEL else f", in {later.label}"
        source = f"turn {later.turn:,}, from {wording.AUTHORS[later.origin]}{where}"
        yield Quote(later.text, [Paragraph(source)])
    yield from not_shown(mentions, shown, "more", public=False)


def rules_report(dilution: Dilution, options: RenderOptions) -> Iterator[Block]:
    statuses = dilution.statuses
    yield from (Paragraph(wording.heading(dilution.document), Tone.STRONG, public=True), Gap())
    if statuses:
        present = sum(status.presence is not None for status in statuses)
        found = numbers.plural(len(statuses), "sentence")
        text = f"ctxscope took {found} for rules, and the context holds {present:,} of them."
        yield Paragraph(text, Tone.STRONG, public=True)
    for group in rule_groups(dilution, options):
        yield group.heading
        yield from map(rule_quote, group.shown)
        yield from not_shown(group.statuses, group.shown)
    yield from rules_footer(dilution, options)


def rule_quote(status: DirectiveStatus) -> Quote:
    remark = f"{wording.rule_source(status.directive)} · {wording.rule_state(status)}"
    mark = Span("✓", Tone.GOOD) if status.presence else wording.LOST_MARK
    return Quote(status.directive.text, [Paragraph(remark, public=True)], mark, public=True)


def rule_groups(dilution: Dilution, options: RenderOptions) -> Iterator[RuleGroup]:
    for name, is_own, limit in (
        ("Typed or pinned", True, _OWN_RULES_SHOWN),
        ("From files", False, _FILE_RULES_SHOWN),
    ):
        statuses = [status for status in dilution.statuses if status.directive.is_own is is_own]
        if statuses:
            absent = sum(not status.presence for status in statuses)
            state = f", {absent:,} not in the context" if absent else ""
            title = f"{name}: {numbers.plural(len(statuses), 'rule')}{state}"
            yield RuleGroup(Heading(title, public=True), statuses, options.fold(statuses, limit))


def prompts_hint(dilution: Dilution, options: RenderOptions) -> Iterator[Hint]:
    if lacking := sum(not status.is_whole for status in dilution.prompts):
        command = wording.command("prompts", *wording.ref_words(dilution.document, options))
        yield Hint(f"The agent has lost all or part of {lacking:,} of your messages", command)


def rules_footer(dilution: Dilution, options: RenderOptions, *notes: str) -> Iterator[Block]:
    document, statuses = dilution.document, dilution.statuses
    if not statuses:
        yield Heading(f"{wording.NO_RULES} {wording.HOW_TO_DECLARE}", public=True)
        yield from prompts_hint(dilution, options)
        return
    caveats = [wording.WORD_FOR_WORD] if any(status.loss for status in statuses) else []
    yield from wording.footnotes(document, *notes, *caveats)
    yield from prompts_hint(dilution, options)
    first = statuses[0].directive
    yield wording.trace_hint("Follow one through every turn", first.text, document, options)
