"""`cat` prints a document as readable text, with a line that names each part."""

from collections.abc import Iterator, Sequence

from ctxscope.model.document import Document, Part
from ctxscope.model.text import one_line, printable
from ctxscope.report import wording


def render_document(document: Document) -> Iterator[str]:
    yield f"{wording.heading(document)}\n{wording.occupancy(document)}\n\n"
    yield from render_parts(document.parts)


def render_parts(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        names = filter(None, (part.role, part.kind, one_line(part.label)))
        yield f"━━ {' · '.join(names)} · {part.tokens:,} tokens, {part.basis} ━━\n"
        text = printable(part.text)
        yield text if text.endswith("\n") or not text else f"{text}\n"
