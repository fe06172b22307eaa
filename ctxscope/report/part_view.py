"""`show --part`: chosen parts, and an instruction file by heading."""

from collections.abc import Iterator, Mapping, Sequence

from ctxscope.model.document import Document, Part, Section
from ctxscope.report import figures, wording
from ctxscope.report.lines import BOLD, DIM, Line, Lines
from ctxscope.report.palette import LOOKS

_BAR = 12


def render(
    document: Document,
    parts: Sequence[Part],
    outlines: Mapping[str, Sequence[Section]],
    width: int,
) -> Lines:
    lines: list[Line] = [[(wording.heading(document), BOLD)], []]
    lines.append([(f"{'tokens':>9}{'share':>7}{'since':>7}  {'basis':10}{'origin':7}part", DIM)])
    for part in parts:
        lines.append(_part(part, document, width))
        if sections := outlines.get(part.id):
            lines += [[], *_outline(part, sections, width), []]
    return Lines(lines)


def _part(part: Part, document: Document, width: int) -> Line:
    numbers = f"{figures.tokens(part.tokens, part.basis):>9}"
    numbers += f"{figures.share(part.tokens, document.size):>7}{part.entered:>7,}  "
    facts = f"{part.basis:10}{part.origin:7}"
    held = part.call.lines if part.call else None
    note = f"  lines {held[0]:,}-{held[1]:,}" if held else ""
    name = figures.shorten(part.label, width - len(numbers + facts + note))
    return [numbers, (facts, DIM), (name, BOLD), (note, DIM)]


def _outline(part: Part, sections: Sequence[Section], width: int) -> Iterator[Line]:
    most = max(section.tokens for section in sections) or 1
    top = min((section.level for section in sections if section.level), default=1)
    yield [(f"{'tokens':>9}{'of it':>7}  {'':{_BAR}}{'lines':>11}  heading", DIM)]
    for section in sections:
        numbers = f"{figures.tokens(section.tokens, part.basis):>9}"
        numbers += f"{figures.share(section.tokens, part.tokens):>7}  "
        span = f"{section.first_line}-{section.last_line}".rjust(11)
        indent = "  " * (1 + max(section.level - top, 0))
        room = width - len(numbers + span + indent) - _BAR
        bar = figures.bar(section.tokens / most, _BAR)
        yield [
            numbers,
            (bar, LOOKS[part.kind].colour),
            (span, DIM),
            indent,
            figures.shorten(section.title, room),
        ]
