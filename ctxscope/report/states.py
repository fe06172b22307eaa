"""`trace` with no text: whether each directive is still in the document."""

from collections.abc import Iterator, Sequence

from ctxscope.analysis.dilution import Dilution, Reading
from ctxscope.report import common, figures, phrases
from ctxscope.report.blocks import Block, Heading, Quote, View, more

_TYPED, _FROM_FILES = 10, 4


def render(dilution: Dilution, view: View) -> Iterator[Block]:
    yield from common.title(dilution.document)
    for heading, readings, shown in groups(dilution, view):
        yield heading
        for reading in shown:
            note = f"{phrases.source(reading.directive)} · {phrases.state(reading)}"
            mark = ("✓", common.GOOD) if reading.presence else common.LOST
            yield Quote(reading.directive.text, [note], mark)
        yield from more(readings, shown)
    yield from closing(dilution)


def groups(
    dilution: Dilution, view: View
) -> Iterator[tuple[Heading, Sequence[Reading], Sequence[Reading]]]:
    """The user's own directives and those of files: a heading, all of them, and those to show."""
    for name, is_own, limit in (
        ("Typed or pinned", True, _TYPED),
        ("From files", False, _FROM_FILES),
    ):
        readings = [each for each in dilution.readings if each.directive.is_own is is_own]
        if readings:
            absent = sum(not each.presence for each in readings)
            state = f", {absent:,} absent" if absent else ""
            heading = Heading(f"{name}: {figures.plural(len(readings), 'directive')}{state}")
            yield heading, readings, view.fold(readings, limit)


def closing(dilution: Dilution, *notes: str) -> Iterator[Block]:
    if not dilution.readings:
        yield Heading(common.NO_DIRECTIVES)
        return
    caveats = [phrases.WORD_FOR_WORD] if any(each.loss for each in dilution.readings) else []
    yield from common.small_print(dilution.document, *notes, *caveats)
    yield common.trace_hint(dilution.readings[0].directive, dilution.document)
