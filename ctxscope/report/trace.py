"""`trace TEXT`: when a sentence or a file entered, where it sat, and why it left."""

from collections.abc import Iterator

from ctxscope.analysis.standing import COMPACTION
from ctxscope.analysis.trace import Trace
from ctxscope.model.vocabulary import Origin
from ctxscope.report import common, phrases, sightings, wording
from ctxscope.report.blocks import Block, Gap, Heading, Hint, Quote, Say, Table, View, more
from ctxscope.report.lines import BOLD, Cell

_EVENTS, _LATER = 8, 4


def render(trace: Trace, view: View) -> Iterator[Block]:
    document = trace.document
    yield from (Say(wording.heading(document), BOLD), Gap())
    yield Say(trace.path or f"“{trace.text}”")
    is_there = bool(trace.events) and trace.events[-1].event != "lost"
    yield Say(trace.verdict, f"{BOLD} {common.GOOD if is_there else common.BAD}")
    if not trace.events:
        yield from _no_match(trace, view)
        return
    yield from _lines_held(trace)
    yield from _events(trace, view)
    yield Heading("Turn by turn")
    yield from sightings.table(trace, view)
    yield from () if view.shared else _later(trace, view)
    caveats = [] if is_there or trace.path else [phrases.WORD_FOR_WORD]
    yield from common.small_print(document, *caveats, phrases.DEPTH)
    if not is_there and trace.events[-1].cause == COMPACTION:
        ref = f"{document.source}@{trace.events[-1].turn}"
        yield Hint("See what that compaction dropped", wording.command("compaction", ref))


def _no_match(trace: Trace, view: View) -> Iterator[Block]:
    if trace.absence:
        yield Say(f"{trace.absence}.")
    if not trace.nearest or view.shared:
        yield Hint("List the directives", wording.command("trace", wording.ref(trace.document)))
        return
    yield Heading("Nearest sentences")
    yield from (Quote(sentence) for sentence in trace.nearest)
    command = common.trace_command(common.opening(trace.nearest[0]), trace.document)
    yield Hint("Follow the first", command)


def _lines_held(trace: Trace) -> Iterator[Block]:
    last = next(each for each in reversed(trace.sightings) if each.copies)
    if last.lines:
        yield Say(f"On turn {last.turn:,} the agent had lines {phrases.line_ranges(last.lines)}.")


def _events(trace: Trace, view: View) -> Iterator[Block]:
    first, *rest = trace.events
    shown = [first, *view.fold(rest[::-1], _EVENTS)[::-1]]
    rows: list[list[Cell]] = [
        [
            f"{each.turn}",
            (each.event, common.BAD if each.event == "lost" else common.GOOD),
            "in the conversation" if view.shared and each.quotes else each.cause,
        ]
        for each in shown
    ]
    yield from (Gap(), Table(["turn", "event", "cause"], rows, "><*"))
    yield from more(trace.events, shown, "events in between")


def _later(trace: Trace, view: View) -> Iterator[Block]:
    if not trace.later:
        return
    yield Heading("Later sentences with its key words, which may override it")
    shown = view.fold(trace.later[::-1], _LATER)[::-1]
    for each in shown:
        where = "" if each.origin in (Origin.USER, Origin.MODEL) else f", in {each.label}"
        yield Quote(each.text, [f"turn {each.turn:,}, from the {each.origin}{where}"])
    yield from more(trace.later, shown, "earlier")
