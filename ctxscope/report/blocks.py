"""What a report is made of. The terminal and Markdown each lay the same blocks out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from ctxscope.model.document import Part
from ctxscope.model.vocabulary import Kind
from ctxscope.report.lines import Cell, Line
from ctxscope.report.palette import LOOKS

T = TypeVar("T")


class Heading(NamedTuple):
    text: str
    style: str = ""


class Say(NamedTuple):
    """A sentence, wrapped to the width."""

    text: str
    style: str = ""
    indent: int = 0


class Quote(NamedTuple):
    """Someone's words in full, with our notes under them."""

    text: str
    notes: Sequence[str] = ()
    mark: Cell = "•"


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    align: str
    """For each column `<`, `>`, or `*` for the one that is shortened to fit."""


class Drawing(NamedTuple):
    """Lines that only a terminal shows."""

    lines: Sequence[Line]


class Hint(NamedTuple):
    """A command to run next, on this machine, so it is not shared."""

    purpose: str
    command: str


class Gap(NamedTuple):
    """An empty line."""


Block = Heading | Say | Quote | Table | Drawing | Hint | Gap


class View(NamedTuple):
    width: int = 80
    colour: bool = False
    unfold: bool = False
    shared: bool = False
    """Whether others will read it, so that it holds no conversation text but directives."""

    def fold(self, items: Sequence[T], limit: int) -> Sequence[T]:
        """One item is never folded: saying so would take the line that it needs."""
        return items if self.unfold or len(items) <= limit + 1 else items[:limit]

    def name(self, part: Part) -> str:
        """A label can quote a prompt, a reply or a command line."""
        if not self.shared or part.kind in (Kind.TOOLS, Kind.SKILLS, Kind.UNSEEN):
            return part.label
        kind = LOOKS[part.kind].name
        return part.path or (f"{kind}: {part.call.tool}" if part.call else kind)


def more(
    everything: Sequence[object], shown: Sequence[object], what: str = "more"
) -> Iterator[Say]:
    if folded := len(everything) - len(shown):
        yield Say(f"{folded:,} {what}; --all lists them", "dim", 2)
