"""This module writes numbers and bars."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from ctxscope.model.basis import Basis

_EIGHTHS = " ▏▎▍▌▋▊▉"


def tokens(count: int, basis: Basis = Basis.COUNTED) -> str:
    """Write `18,400`, or `~18,400` for an estimate."""
    return f"{'~' if basis is Basis.ESTIMATED else ''}{count:,}"


def rounded(count: int) -> str:
    """Write `950`, `4.2k`, `142k` or `1M`."""
    if count < 1000:
        return str(count)
    if count >= 999_500_000:
        return f"{count / 1e9:.2f}B"
    value, unit = (count / 1e3, "k") if count < 999_500 else (count / 1e6, "M")
    return f"{value:.{1 if value < 10 else 0}f}".removesuffix(".0") + unit


def share(part: float, whole: float) -> str:
    fraction = part / whole if whole else 0
    return "<0.1%" if 0 < fraction < 0.0005 else f"{fraction:.1%}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "-"
    size = abs(cost)
    return f"{'-' if cost < 0 else ''}${size:,.{3 if size < 1 else 2}f}"


def duration(span: timedelta) -> str:
    minutes = round(span / timedelta(minutes=1))
    if minutes < 120:
        return plural(minutes, "minute")
    return plural(round(minutes / 60), "hour") if minutes < 72 * 60 else plural(span.days, "day")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def bar(fraction: float, width: int) -> str:
    """Draw a bar in eighths of a cell, padded to `width`. Anything above zero shows."""
    eighths = max(round(min(fraction, 1) * width * 8), fraction > 0)
    return ("█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()).ljust(width)


def dilution_index(value: float | None) -> str:
    """The index is never written as a percentage, which would read as a chance."""
    return "-" if value is None else f"~{value:.2f}"


def small_share(fraction: float) -> str:
    """A sentence is a small part of a document, so its share needs more digits."""
    if 0 < fraction < 0.000005:
        return "<0.001%"
    return f"{fraction:.3%}" if fraction < 0.01 else f"{fraction:.1%}"


def signed_tokens(tokens: int, basis: Basis = Basis.COUNTED) -> str:
    """Write `+640`, or `~+640` for an estimate."""
    return f"{'~' if basis is Basis.ESTIMATED else ''}{tokens:+,}" if tokens else "0"


def line_ranges(lines: Iterable[tuple[int, int]]) -> str:
    return ", ".join(f"{first}-{last}" if last > first else f"{first}" for first, last in lines)


def lines(ranges: Sequence[tuple[int, int]]) -> str:
    """Write `line 3`, or `lines 1-20, 40-60`."""
    is_one_line = len(ranges) == 1 and ranges[0][0] == ranges[0][1]
    return f"{'line' if is_one_line else 'lines'} {line_ranges(ranges)}"
