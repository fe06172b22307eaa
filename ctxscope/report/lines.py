"""Report lines that are laid out by hand, so that a long name never pushes into a number."""

from collections.abc import Iterable, Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

Cell = str | tuple[str, str]
"""Plain text, or text with a style. Never markup."""
Line = Iterable[Cell]

DIM, BOLD = "dim", "bold"


class Lines:
    """A rich renderable that is quick for tens of thousands of lines, and never wraps them."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = [list(line) for line in lines]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self._lines:
            yield from _segments(line)
            yield Segment.line()


def _segments(line: list[Cell]) -> Iterator[Segment]:
    for cell in line:
        yield Segment(cell) if isinstance(cell, str) else Segment(cell[0], Style.parse(cell[1]))


def styled(cell: Cell) -> tuple[str, str]:
    return (cell, "none") if isinstance(cell, str) else cell
