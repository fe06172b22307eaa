"""This module shortens a name to fit a column."""

from rich.cells import cell_len

from ctxscope.model.text import one_line


def shorten(name: str, width: int) -> str:
    """Fit a name on one printable line of `width` cells at most. A path loses its middle."""
    if len(name) <= width and name.isascii() and name.isprintable() and " " not in name:
        return name  # Most cells of a long table are numbers.
    name = one_line(name, 1000)
    if cell_len(name) <= width:
        return name
    is_path = "/" in name and " " not in name[: name.index("/")]
    tail = _fit(name[::-1], (width - 1) * 2 // 3)[::-1] if is_path else ""
    return f"{_fit(name, width - 1 - cell_len(tail))}…{tail}"


def _fit(text: str, width: int) -> str:
    text = text[: max(width, 0)]
    while text and cell_len(text) > width:
        text = text[:-1]
    return text
