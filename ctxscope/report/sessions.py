"""`sessions`: one line a session, under the shortest id that opens it."""

from collections.abc import Sequence
from pathlib import PurePath

from rich.cells import set_cell_size

from ctxscope.model.session import SessionSummary
from ctxscope.model.text import one_line
from ctxscope.report import figures, wording
from ctxscope.report.lines import BOLD, DIM, Line, Lines

_SHORT_ID, _PLACE = 8, 18


def render(
    summaries: Sequence[SessionSummary], known_ids: Sequence[str], everywhere: bool, width: int
) -> Lines:
    refs = [_short_ref(summary, known_ids) for summary in summaries]
    column = max(map(len, refs))
    place = "project" if everywhere else "branch"
    header = f"{'ref':{column}}  {'updated':16}{'turns':>6}{'peak':>6}{'cost':>9}"
    lines: list[Line] = [[(f"{header}  {place:{_PLACE}} title", DIM)]]
    for ref, summary in zip(refs, summaries, strict=True):
        updated = f"{summary.updated.astimezone():%Y-%m-%d %H:%M}" if summary.updated else "-"
        peak = "-" if summary.peak is None else figures.rounded(summary.peak)
        numbers = f"  {updated:16}{summary.turns:>6,}{peak:>6}{figures.dollars(summary.cost):>9}  "
        where = PurePath(summary.cwd or "").name if everywhere else summary.branch or ""
        where = set_cell_size(figures.shorten(where, _PLACE), _PLACE + 1)
        title = figures.shorten(summary.title, max(width - column - len(numbers) - _PLACE - 1, 20))
        lines.append([(ref.ljust(column), BOLD), numbers, (where, DIM), title])
    hint = f"Peaks are reported; costs are at API prices. Open one: {wording.command(refs[0])}"
    return Lines([*lines, [], [(hint, DIM)]])


def _short_ref(summary: SessionSummary, known_ids: Sequence[str]) -> str:
    """A start of the id that fits no other session and cannot be taken for a turn."""
    if summary.id not in known_ids:
        return one_line(summary.ref, 1000)
    rivals = [other for other in known_ids if other != summary.id]
    for length in range(_SHORT_ID, len(summary.id)):
        start = summary.id[:length]
        rivals = [other for other in rivals if start in other]
        if not rivals and not start.isdigit():
            return start
    return summary.id
