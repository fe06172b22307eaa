"""`statusline` prints one line: the context's size, its largest kind and the room left."""

from ctxscope.model.basis import Basis
from ctxscope.model.document import Document
from ctxscope.model.enums import WindowSource
from ctxscope.report.numbers import rounded
from ctxscope.report.palette import KIND_STYLES

NO_TURN = "context: no request yet"
JUST_COMPACTED = "context: just compacted"


def line(document: Document) -> str:
    """`~` marks a figure that is not the provider's, or a window that is a guess."""
    total = _mark(document.reported is None) + rounded(document.total)
    window = _mark(document.window_source is WindowSource.GUESS) + rounded(document.window)
    pieces = [f"context {total}/{window} ({document.total / document.window:.0%})"]
    if document.size:
        kind, tokens = max(document.kinds.items(), key=lambda pair: pair[1])
        about = _mark(document.basis_of_kind(kind) is Basis.ESTIMATED)
        pieces.append(f"{KIND_STYLES[kind].name.lower()} {about}{tokens / document.size:.0%}")
    if document.threshold is None:
        pieces.append(f"{rounded(max(document.window - document.total, 0))} left")
    elif document.threshold > document.total:
        pieces.append(f"{rounded(document.threshold - document.total)} to compaction")
    else:
        pieces.append("compaction due")
    return " · ".join(pieces)


def _mark(is_estimate: bool) -> str:
    return "~" if is_estimate else ""
