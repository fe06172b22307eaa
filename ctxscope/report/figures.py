"""How numbers, bars and names are written."""

from rich.cells import cell_len

from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis

_EIGHTHS = " ▏▎▍▌▋▊▉"


def tokens(count: int, basis: Basis = Basis.COUNTED) -> str:
    """`18,400`, or `~18,400` for an estimate."""
    return f"{'~' if basis is Basis.ESTIMATED else ''}{count:,}"


def rounded(count: int) -> str:
    """`950`, `4.2k`, `142k` or `1M`."""
    if count < 1000:
        return str(count)
    value, unit = (count / 1e3, "k") if count < 999_500 else (count / 1e6, "M")
    return f"{value:.{1 if value < 10 else 0}f}".removesuffix(".0") + unit


def share(part: int, whole: int) -> str:
    fraction = part / whole if whole else 0
    return "<0.1%" if 0 < fraction < 0.0005 else f"{fraction:.1%}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "-"
    return f"${cost:,.3f}" if cost < 1 else f"${cost:,.2f}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def bar(fraction: float, width: int) -> str:
    """A bar in eighths of a cell, padded to `width`. Anything above zero shows."""
    eighths = max(round(min(fraction, 1) * width * 8), fraction > 0)
    return ("█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()).ljust(width)


def shorten(name: str, width: int) -> str:
    """A name on one printable line of `width` cells at most. A path loses its middle."""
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
