"""The status line."""

from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Basis, WindowSource
from ctxscope.report.figures import rounded
from ctxscope.report.palette import LOOKS

NO_TURN = "context: no request yet"
JUST_COMPACTED = "context: just compacted"


def line(document: Document) -> str:
    """`~` marks a figure that is not the provider's, or a window that is a guess."""
    total = "~" * (document.reported is None) + rounded(document.total)
    window = "~" * (document.window_source is WindowSource.GUESS) + rounded(document.window)
    facts = [f"context {total}/{window} ({document.total / document.window:.0%})"]
    if document.size:
        kind, tokens = max(document.kinds.items(), key=lambda each: each[1])
        about = "~" * (document.basis is Basis.ESTIMATED)
        facts.append(f"{LOOKS[kind].name.lower()} {about}{tokens / document.size:.0%}")
    if document.threshold is None:
        facts.append(f"{rounded(max(document.window - document.total, 0))} left")
    elif document.threshold > document.total:
        facts.append(f"{rounded(document.threshold - document.total)} to compaction")
    else:
        facts.append("compaction due")
    return " · ".join(facts)
