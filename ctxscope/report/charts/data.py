"""These types describe charts in tokens and values. None of them knows a width or a style."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, NamedTuple

from ctxscope.model.document import Part
from ctxscope.model.enums import Kind
from ctxscope.model.turn import Turn
from ctxscope.report.palette import Span, Tone

if TYPE_CHECKING:
    from ctxscope.analysis.cost.breakdown import Cause
    from ctxscope.analysis.timeline import CountedTurn, TurnEvents


class PartsTrack(NamedTuple):
    """This track shows parts in order, each in its kind's colour."""

    label: str
    parts: Sequence[Part]
    caption: str = ""


class Mark(NamedTuple):
    start: int
    tokens: int
    sign: Span


class MarksTrack(NamedTuple):
    """Each mark covers one cell at least, and a later mark hides an earlier one."""

    label: str
    marks: Sequence[Mark]


class CurveTrack(NamedTuple):
    label: str
    value_at: Callable[[float], float]
    """This takes a position from 0 at the start to 1 at the end."""
    top: float
    """A bar of full height has this value."""
    tone_of: Callable[[float], Tone]


class PointerTrack(NamedTuple):
    """This track points at one token, and explains it."""

    label: str
    token: int
    text: str


class RangeTrack(NamedTuple):
    """This track is an axis, on which the range between two positions is named."""

    label: str
    start: float
    end: float
    text: str


Track = PartsTrack | MarksTrack | CurveTrack | PointerTrack | RangeTrack


class LegendEntry(NamedTuple):
    sign: Span | Kind
    name: str


class DocumentChart(NamedTuple):
    """The tracks share one axis, which runs from the first token to token number `scale`."""

    scale: int
    tracks: Sequence[Track]
    legend: Sequence[LegendEntry] = ()


FULL = "■"
FREE = Span("·", Tone.MUTED)
RESERVED = Span("×", Tone.MUTED)


class WindowGrid(NamedTuple):
    """The grid shows the whole window: what is used by kind, what is free and what is reserved."""

    kinds: Mapping[Kind, int]
    usable: int
    window: int
    row_signs: Sequence[Span]
    """Each row of the table beside the grid starts with the sign that stands for it."""


class TurnBar(NamedTuple):
    turn: int
    value: float
    kind: Kind | None
    """This is None on a turn that has no value."""


class TurnEvent(NamedTuple):
    turn: int
    sign: Span
    name: str


class TurnChart(NamedTuple):
    """This chart has a bar for each turn, and events along its axis."""

    bars: Sequence[TurnBar]
    events: Sequence[TurnEvent]


class DayChart(NamedTuple):
    """This chart has a bar for each day from the first to the last."""

    costs: Mapping[date, float]


class LevelChart(NamedTuple):
    """This chart shows a size over time. Each level holds until the next, and the last to `end`."""

    levels: Sequence[tuple[datetime, int]]
    end: datetime


class StackChart(NamedTuple):
    """This chart stacks each turn's tokens by kind, and marks what happened before it."""

    turns: Sequence[Turn]
    events: Sequence["TurnEvents"]
    counted: Sequence["CountedTurn"]
    """These belong to the first turns, as far as they have been counted."""
    threshold: int | None = None


class CostTile(NamedTuple):
    name: Span
    weight: float
    inside: Sequence["CostTile"] = ()
    cause: "Cause | None" = None


class CostMap(NamedTuple):
    tiles: Sequence[CostTile]
    is_priced: bool
    """A weight is dollars if this is true, and else billed tokens."""
