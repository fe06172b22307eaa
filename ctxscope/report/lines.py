"""Report lines that are laid out by hand, so that a long name never pushes into a number."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult

Cell = str | tuple[str, str]
"""Plain text, or text with a style. Never markup."""
Line = Iterable[Cell]

DIM, BOLD = "dim", "bold"


class Lines:
    """A rich renderable that is quick for tens of thousands of lines, and never wraps them."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = [list(line) for line in lines]

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> "RenderResult":
        from rich.segment import Segment
        from rich.style import Style

        for line in self._lines:
            yield from (Segment(text, Style.parse(style)) for text, style in map(styled, line))
            yield Segment.line()

    def plain(self) -> Iterator[str]:
        """With no styles, which takes no library."""
        return ("".join(styled(cell)[0] for cell in line).rstrip() + "\n" for line in self._lines)


def styled(cell: Cell) -> tuple[str, str]:
    return (cell, "none") if isinstance(cell, str) else cell
