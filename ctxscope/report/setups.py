"""What a repo view adds to `show`, and several agents' views side by side."""

from collections.abc import Iterator, Sequence

from ctxscope.model.document import Document
from ctxscope.model.setup import Cause
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.report import figures, wording
from ctxscope.report.blocks import Block, Gap, Heading, Say, Table, View, more
from ctxscope.report.lines import BOLD, DIM, Cell

_SHOWN, _FILES_SHOWN = 8, 30


def waiting(document: Document, view: View) -> Iterator[Block]:
    """What would load later, and what cannot be measured."""
    files = sorted(document.on_demand, key=lambda each: (each.kind is Kind.SKILLS, -each.tokens))
    if files:
        shown = view.fold(files, _SHOWN)
        rows = [
            [figures.tokens(f.tokens, f.basis), f.path, figures.shorten(f.trigger, 28)]
            for f in shown
        ]
        yield from (Heading("On demand"), Table(["tokens", "file", "trigger"], rows, ">*<"))
        yield from more(files, shown)
    if notes := [note for note in document.notes if note.cause is Cause.UNMEASURED]:
        listed = view.fold(notes, _SHOWN // 2)
        yield Heading("Not measured, since they would have to be run")
        yield from (Say(str(note), indent=2) for note in listed)
        yield from more(notes, listed)


def side_by_side(documents: Sequence[Document], view: View) -> Iterator[Block]:
    columns = [_files(document) for document in documents]
    at_start = {p.path for each in documents for p in each.parts if p.kind in INSTRUCTION_KINDS}
    paths = sorted(
        {path for column in columns for path in column},
        key=lambda path: (path not in at_start, -sum(path in c for c in columns), path),
    )
    shown = view.fold(paths, _FILES_SHOWN)
    rows: list[list[Cell]] = [
        [path, *(column.get(path, "-") for column in columns)] for path in shown
    ]
    rows += [
        ["skill listings", *(_own(each, {Kind.SKILLS}) for each in documents)],
        [
            ("loaded at start", BOLD),
            *((_own(each, {Kind.SKILLS, *INSTRUCTION_KINDS}), BOLD) for each in documents),
        ],
        ["with the vendor's text", *(f"~{each.total:,}" for each in documents)],
    ]
    yield Say("Tokens that each agent loads from this directory", BOLD)
    yield Gap()
    yield Table(["file", *(each.agent for each in documents)], rows, "*" + ">" * len(documents))
    yield from more(paths, shown, "more files")
    yield Gap()
    yield Say("(n) loads on demand; - is never loaded; ~ marks an estimate.", DIM)
    for each in documents:
        yield Say(f"{wording.heading(each)}, {wording.method(each)}", DIM)


def _files(document: Document) -> dict[str, str]:
    later = (each for each in document.on_demand if each.kind is not Kind.SKILLS)
    loaded = (part for part in document.parts if part.kind in INSTRUCTION_KINDS)
    cells = {each.path: f"({figures.tokens(each.tokens, each.basis)})" for each in later}
    return cells | {
        part.path: figures.tokens(part.tokens, part.basis) for part in loaded if part.path
    }


def _own(document: Document, kinds: set[Kind]) -> str:
    parts = (
        part for part in document.parts if part.kind in kinds and part.origin is not Origin.AGENT
    )
    return figures.tokens(sum(part.tokens for part in parts), document.basis)
