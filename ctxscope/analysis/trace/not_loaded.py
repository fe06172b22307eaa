"""This module says why a sentence or a file in the repository is not in the document."""

from ctxscope.analysis.matching import key_of, normalise
from ctxscope.model.document import Document
from ctxscope.model.enums import Fidelity, Kind
from ctxscope.model.segment import Segment
from ctxscope.model.setup import Setup


def why_not_loaded(text: str, document: Document, setup: Setup) -> str | None:
    """Explain a text that was never sent. Return None if no file of the set-up holds it."""
    key = key_of(text)

    def holds(path: str | None, content: str | None) -> bool:
        return key in normalise(content or "") or f"/{normalise(path or '')}".endswith(f"/{key}")

    if loaded := next((file for file in setup.loaded if holds(file.path, file.text)), None):
        return _not_loaded(loaded, document)
    if waiting := next((file for file in setup.on_demand if holds(file.path, file.text)), None):
        return _not_triggered(waiting, document)
    if issue := next((n for n in setup.issues if n.unsent and holds(n.path, n.unsent)), None):
        return f"It is in the repository, but is not sent ({issue})"
    files = (*setup.loaded, *setup.on_demand)
    if trimmed := next((file for file in files if holds(None, file.file_text)), None):
        return f"It is in {trimmed.path}, but in a comment or front matter, which is not sent"
    return None


def _was_sent(file: Segment, document: Document) -> bool:
    return any(part.path == file.path and part.kind is file.kind for part in document.parts)


def _not_loaded(file: Segment, document: Document) -> str:
    if _was_sent(file, document):
        return f"It is in {file.path} now, but that was edited after the session began"
    if document.fidelity is Fidelity.PARTIAL:
        return f"It is in {file.path}, which loads at start, but this log does not record that"
    return f"It is in {file.path}, which was added or edited after the session began"


def _not_triggered(file: Segment, document: Document) -> str:
    if any(part.path == file.path and part.lacks_text for part in document.parts):
        return f"It is in {file.path}, which was sent, but this log does not hold that file's text"
    if _was_sent(file, document):
        return f"It is in {file.path} now, but that was edited after it was sent"
    if file.kind is Kind.SKILLS:
        return f"It is in {file.path}, which is only sent when invoked"
    if document.fidelity is Fidelity.PARTIAL:
        return f"It is in {file.path}, sent for {file.trigger}; this log may not record that"
    return (
        f"It is in {file.path}, but its glob never matched: no file in {file.trigger} was touched"
    )
