"""`turns`: one line a turn, with a bar that shows the window filling."""

from collections.abc import Iterator, Sequence

from ctxscope.analysis.timeline import Row
from ctxscope.model.session import Session
from ctxscope.model.vocabulary import Basis, Kind
from ctxscope.report import figures, wording
from ctxscope.report.lines import BOLD, DIM, Cell, Line, Lines
from ctxscope.report.palette import LOOKS

_BAR, _WIDE = 10, 100


def render(
    session: Session, rows: Sequence[Row], basis: Basis | None, width: int, notes: Sequence[str]
) -> Lines:
    """`basis` is that of the rows' counts, if they have any."""
    table = _Table(session, basis, width)
    return Lines(
        [
            *([(figures.shorten(note, width), DIM)] for note in notes),
            [(figures.shorten(f"{session.agent} · {session.title}", width), BOLD)],
            [],
            *([table.header()] if rows else [["No turn to list."]]),
            *(line for row in rows for line in table.lines(row)),
            [],
            *_totals(session, table.peak),
            *_subagents(session, width),
        ]
    )


class _Table:
    def __init__(self, session: Session, basis: Basis | None, width: int) -> None:
        self._turns = session.turns
        self._basis = basis
        self._width = width
        self._digits = max(len(str(len(self._turns))), 4)
        self._is_wide = width >= _WIDE
        self.peak = max((turn.reported or 0 for turn in self._turns), default=0)

    def header(self) -> Line:
        time, spent = (f"{'time':>7}", f"{'so far':>9}") if self._is_wide else ("", "")
        counted = f"{self._basis:>10}" if self._basis else ""
        left = f"{'turn':>{self._digits}}{time}{'reported':>10}{counted} {'':{_BAR}}"
        return [(f"{left}{'growth':>9}{'cached':>7}{'cost':>8}{spent}  prompt or action", DIM)]

    def lines(self, row: Row) -> Iterator[Line]:
        turn = row.turn
        if marker := self._marker(row):
            yield [" " * (self._digits + 2), marker]
        left, right = self._size(row), self._change(row)
        bar = figures.bar((turn.reported or 0) / (self.peak or 1), _BAR)
        room = max(self._width - len(left) - _BAR - len(right), 20)
        prompt = row.activity.prompt
        what: Cell = figures.shorten(row.activity.action, room)
        if prompt:
            what = (
                figures.shorten(f"> {prompt[:1000]}", room),
                f"{BOLD} {LOOKS[Kind.PROMPT].colour}",
            )
        yield [left, (bar, LOOKS[Kind.FILES].colour), right, what]

    def _marker(self, row: Row) -> Cell | None:
        turn = row.turn
        if turn.compacted:
            return ("── compacted ──", LOOKS[Kind.SUMMARY].colour)
        if turn.parent and turn.parent != turn.turn - 1 and self._turns[turn.turn - 2].reported:
            return (f"── branches from turn {turn.parent} ──", DIM)
        if turn.parent and turn.model != self._turns[turn.parent - 1].model:
            return (f"── switched to {turn.model} ──", DIM)
        return None

    def _size(self, row: Row) -> str:
        turn = row.turn
        time = f"{turn.time.astimezone():%H:%M}" if turn.time else "-"
        text = f"{turn.turn:>{self._digits}}" + (f"{time:>7}" if self._is_wide else "")
        text += f"{'-' if turn.reported is None else figures.tokens(turn.reported):>10}"
        if self._basis and row.counted is not None:
            text += f"{figures.tokens(row.counted, self._basis):>10}"
        return text + " "

    def _change(self, row: Row) -> str:
        turn = row.turn
        growth = "" if row.growth is None else f"{row.growth:+,}"
        cached = f"{(turn.cache_read or 0) / turn.reported:.0%}" if turn.reported else "-"
        spent = f"{figures.dollars(row.spent):>9}" if self._is_wide else ""
        return f"{growth:>9}{cached:>7}{figures.dollars(turn.cost):>8}{spent}  "


def _totals(session: Session, peak: int) -> Iterator[Line]:
    turns = session.turns
    costs = [turn.cost for turn in turns if turn.cost is not None]
    facts = [figures.plural(len(turns), "turn")]
    if peak:
        at = next(turn.turn for turn in turns if turn.reported == peak)
        facts.append(f"peak {peak:,} tokens at turn {at}")
    if compactions := sum(turn.compacted for turn in turns):
        facts.append(figures.plural(compactions, "compaction"))
    if costs:
        facts.append(f"{figures.dollars(sum(costs))} at API prices")
    yield [(" · ".join(facts), BOLD)]
    if unpriced := sorted({turn.model for turn in turns if turn.reported and turn.cost is None}):
        yield [(f"No price is known for {', '.join(unpriced)}; give one with --price.", DIM)]


def _subagents(session: Session, width: int) -> Iterator[Line]:
    if session.subagents:
        yield []
        yield [("Subagents, each with its own window and cost", BOLD)]
    for subagent in session.subagents:
        yield ["  ", figures.shorten(subagent.label, width - 2)]
        yield [(f"    {wording.command('turns', subagent.ref)}", DIM)]
