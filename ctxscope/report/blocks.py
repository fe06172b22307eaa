"""Every report is a list of these blocks. A renderer lays them out, and decides how they look.

Everything is private unless it sets `public`, which promises that it holds no conversation text
other than a rule. A report that is shared holds only the public blocks and columns.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from ctxscope.report.charts.data import (
    CostMap,
    DayChart,
    DocumentChart,
    LevelChart,
    StackChart,
    WindowGrid,
)
from ctxscope.report.palette import Colour, Span, Tone

T = TypeVar("T")

ADD_ALL = "Add --all to see"


class Heading(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN
    public: bool = False


class Paragraph(NamedTuple):
    """A paragraph is wrapped to the width, in one tone."""

    text: str | Sequence[str | Span]
    tone: Tone = Tone.PLAIN
    indent: int = 0
    public: bool = False

    @property
    def plain_text(self) -> str:
        pieces = [self.text] if isinstance(self.text, str) else self.text
        return "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)


class Quote(NamedTuple):
    """A quote gives someone's words in full, with our remarks under them."""

    text: str
    remarks: Sequence[Paragraph] = ()
    mark: Span = Span("•")
    public: bool = False


class Bullets(NamedTuple):
    items: Sequence[str]
    public: bool = False


class Bar(NamedTuple):
    fraction: float
    colour: Colour
    width: int = 10


class Align(Enum):
    LEFT = auto()
    RIGHT = auto()
    FIT = auto()
    """The column is aligned left, and is shortened if the table is too wide."""


class Column(NamedTuple):
    title: str
    align: Align = Align.LEFT
    public: bool = False
    min_width: int = 0
    """A terminal that has less room than this for the table leaves the column out."""


class Divider(NamedTuple):
    """A divider marks an event between two rows of a table."""

    text: str
    colour: Colour = Tone.MUTED
    public: bool = False


Cell = str | Span | Bar
Row = list[Cell]


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Row | Divider]
    grid: WindowGrid | None = None
    """A renderer that has colour draws this beside the table."""


class Chart(NamedTuple):
    data: DocumentChart | DayChart | LevelChart | StackChart | CostMap
    public: bool = False


class Patch(NamedTuple):
    """A patch holds the lines of a unified diff."""

    lines: Sequence[str]
    most_rows_a_line: int | None
    public: bool = False


class TokenPieces(NamedTuple):
    """These pieces spell a text, one token each."""

    pieces: Sequence[str]
    public: bool = False


class Hint(NamedTuple):
    """A hint gives a command to run next on this machine."""

    purpose: str
    command: str
    public: bool = False


class Gap(NamedTuple):
    """A gap is an empty line."""

    public: bool = True


Block = Heading | Paragraph | Quote | Bullets | Table | Chart | Patch | TokenPieces | Hint | Gap


class RenderOptions(NamedTuple):
    show_all: bool = False
    ref: str = ""
    """Hints name the session by this. It is empty if the user named none."""

    def fold(self, items: Sequence[T], limit: int) -> Sequence[T]:
        """Return the first items. One is never left out, as saying so would take its line."""
        return items if self.show_all or len(items) <= limit + 1 else items[:limit]

    def fold_to_last(self, items: Sequence[T], limit: int) -> Sequence[T]:
        return self.fold(items[::-1], limit)[::-1]


def without_empty_columns(table: Table) -> Table:
    rows = [row for row in table.rows if not isinstance(row, Divider)]
    kept = [at for at in range(len(table.columns)) if any(row[at] for row in rows)]
    return table._replace(
        columns=[table.columns[at] for at in kept],
        rows=[row if isinstance(row, Divider) else [row[at] for at in kept] for row in table.rows],
    )


def number_column(title: str, min_width: int = 0) -> Column:
    return Column(title, Align.RIGHT, public=True, min_width=min_width)


def not_shown(
    everything: Sequence[object],
    shown: Sequence[object],
    what: str = "more",
    *,
    public: bool = True,
) -> Iterator[Paragraph]:
    if folded := len(everything) - len(shown):
        yield Paragraph(f"{ADD_ALL} {folded:,} {what}.", Tone.MUTED, 2, public)
