"""`history` charts each agent's start-up tokens, and names the commits behind the jumps."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from ctxscope.budgets.history import AgentHistory, StartupChange
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.blocks import (
    Align,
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
from ctxscope.report.charts.data import LevelChart
from ctxscope.report.palette import Span, Tone
from ctxscope.workspace.commits import Commit

_JUMPS_SHOWN = 8
_SHORT_COMMIT = 8


def report(
    agents: Sequence[AgentHistory], commits: Sequence[Commit], options: RenderOptions
) -> Iterator[Block]:
    first, last = commits[0].time, commits[-1].time
    span = f"{numbers.plural(len(commits), 'commit')} from {_day(first)} to {_day(last)}"
    yield Paragraph(f"This follows the start-up tokens over {span}.", Tone.STRONG, public=True)
    for each in agents:
        yield from _agent(each, first, last, options)
    yield Gap()
    note = "A merge counts as one commit. ctxscope counted with today's model; ~ marks an estimate."
    yield Paragraph(note, Tone.MUTED, public=True)


def _agent(
    each: AgentHistory, first: datetime, last: datetime, options: RenderOptions
) -> Iterator[Block]:
    start = numbers.tokens(each.start, each.basis)
    if not each.steps:
        yield Heading(f"{each.agent} stayed at {start} tokens.", public=True)
        return
    now, changes = numbers.tokens(each.steps[-1].startup, each.basis), len(each.steps)
    title = (
        f"{each.agent} went from {start} to {now} tokens, in {numbers.plural(changes, 'commit')}."
    )
    yield Heading(title, public=True)
    if changes > 1 and first < last:
        levels = [(step.commit.time, step.startup) for step in each.steps]
        yield from (Gap(), Chart(LevelChart([(first, each.start), *levels], last), public=True))
    largest = options.fold(sorted(each.steps, key=lambda step: -abs(step.delta)), _JUMPS_SHOWN)
    columns = [
        Column("day", public=True),
        Column("commit", public=True),
        *map(number_column, ("change", "tokens")),
        Column("mostly in", Align.FIT, public=True),
        Column("subject", Align.FIT, public=True),
    ]
    rows = [_row(step, each) for step in sorted(largest, key=lambda step: step.commit.position)]
    yield from (Gap(), Table(columns, rows))
    yield from not_shown(each.steps, largest, "smaller changes")


def _row(step: StartupChange, each: AgentHistory) -> Row:
    more = f" +{len(step.files) - 1:,}" if step.files[1:] else ""
    tone = Tone.WARNING if step.delta > 0 else Tone.GOOD
    return [
        _day(step.commit.time),
        Span(step.commit.id[:_SHORT_COMMIT], Tone.MUTED),
        Span(numbers.signed_tokens(step.delta, each.basis), tone),
        numbers.tokens(step.startup, each.basis),
        step.files[0].path + more,
        Span(one_line(step.commit.subject, 60), Tone.MUTED),
    ]


def _day(time: datetime) -> str:
    return f"{time:%Y-%m-%d}"
