"""This renderer writes rows as CSV, in which no cell can act as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from ctxscope.model.text import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def render(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    text = io.StringIO()
    # Quoting every text also stops a semicolon from starting a cell, where that is the separator.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join(header) + "\n")
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _as_text(cell: str) -> str:
    line = printable(" ".join(cell.split()))
    return f"'{line}" if line.startswith(_FORMULA_STARTS) else line
