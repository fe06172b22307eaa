"""A trace turn by turn, with each run of similar turns cut to a few of them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.analysis.trace import Sighting, Trace
from ctxscope.report import common, figures, phrases
from ctxscope.report.blocks import Block, Say, Table, View
from ctxscope.report.lines import DIM, Cell
from ctxscope.report.palette import LOOKS

_SAMPLES_OF_A_RUN, _MOST_ROWS = 4, 14


def table(trace: Trace, view: View) -> Iterator[Block]:
    runs = [list(run) for _, run in groupby(trace.sightings, key=lambda each: each.copies > 0)]
    if view.unfold:
        runs = [[each] for each in trace.sightings]
    rows = [row for run in runs for row in _rows(run, trace)]
    shown = view.fold(rows[::-1], _MOST_ROWS)[::-1]
    yield Table(["turn", "document", "share", "depth", "since", "copies", "in"], shown, ">>>>>>*")
    if len(shown) < len(trace.sightings):
        yield Say("Similar turns are folded; --all lists each.", DIM, 2)


def _rows(run: Sequence[Sighting], trace: Trace) -> Iterator[list[Cell]]:
    first, last, basis = run[0].turn, run[-1].turn, trace.document.basis
    if not run[0].copies:
        was_there = bool(trace.events) and trace.events[0].turn < first
        state = ("absent", common.BAD) if was_there else ("not yet there", DIM)
        yield [f"{first}-{last}" if last > first else f"{first}", "", "", "", "", "0", state]
        return
    steps = range(_SAMPLES_OF_A_RUN)
    for at in sorted({step * (len(run) - 1) // steps[-1] for step in steps}):
        each = run[at]
        lines = f", lines {phrases.line_ranges(each.lines)}" if each.lines else ""
        yield [
            f"{each.turn}",
            f"{each.size:,}",
            phrases.share(each.share or 0),
            f"{each.depth:.2f}",
            figures.tokens(each.tokens_since or 0, basis),
            f"{each.copies:,}",
            (LOOKS[each.kind].name + lines, LOOKS[each.kind].colour) if each.kind else "",
        ]
