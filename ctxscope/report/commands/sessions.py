"""`sessions` gives each session a row, under the shortest id that opens it."""

from collections.abc import Iterator, Mapping, Sequence

from ctxscope.model.session import SessionSummary
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Block,
    Column,
    Gap,
    Hint,
    Paragraph,
    Row,
    Table,
    number_column,
)
from ctxscope.report.palette import Span, Tone
from ctxscope.report.shorten import shorten
from ctxscope.workspace.projects import project_names

_LONGEST_PLACE = 18


def report(
    summaries: Sequence[SessionSummary], short_refs: Mapping[str, str], *, everywhere: bool
) -> Iterator[Block]:
    subject = "This machine has" if everywhere else "This project has"
    yield Paragraph(
        f"{subject} {numbers.plural(len(summaries), 'session')}.", Tone.STRONG, public=True
    )
    has_subagents = any(summary.has_subagents for summary in summaries)
    columns = [
        Column("session"),
        Column("updated", public=True),
        number_column("turns"),
        number_column("peak"),
        number_column("cost"),
        *([number_column("in subagents", min_width=100)] if has_subagents else []),
        Column("project" if everywhere else "branch", min_width=80),
        Column("title", Align.FIT),
    ]
    projects = project_names({summary.cwd or "" for summary in summaries}) if everywhere else {}
    places = (projects[s.cwd or ""] if everywhere else s.git_branch or "" for s in summaries)
    rows = [
        _row(summary, short_refs[summary.ref], place, has_subagents)
        for summary, place in zip(summaries, places, strict=True)
    ]
    yield from (Gap(), Table(columns, rows), Gap())
    is_partial = any(summary.unpriced and summary.cost for summary in summaries)
    yield Paragraph(
        "Peak is the largest context that the provider reported, in tokens. "
        "Costs are at API prices, and include subagents."
        + (" A + marks a cost that leaves out turns with no known price." if is_partial else ""),
        Tone.MUTED,
        public=True,
    )
    yield Hint("Open the first", wording.command(short_refs[summaries[0].ref]))


def _row(summary: SessionSummary, ref: str, place: str, has_subagents: bool) -> Row:
    cost, own = summary.cost, summary.own_cost or 0
    in_subagents = numbers.dollars(cost - own) if summary.has_subagents and cost else ""
    return [
        Span(ref, Tone.STRONG),
        f"{summary.updated.astimezone():%Y-%m-%d %H:%M}" if summary.updated else "-",
        f"{summary.turns:,}",
        "-" if summary.peak is None else numbers.rounded(summary.peak),
        numbers.dollars(cost) + ("+" if summary.unpriced and cost else ""),
        *([in_subagents] if has_subagents else []),
        Span(shorten(place, _LONGEST_PLACE), Tone.MUTED),
        summary.title,
    ]
