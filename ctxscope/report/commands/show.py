"""`show` reports what fills the context: each kind's share, and the largest parts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ctxscope.analysis.parts import PartGroup, largest
from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.model.setup import LoadIssueKind
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import (
    Align,
    Bar,
    Block,
    Bullets,
    Column,
    Gap,
    Heading,
    Hint,
    Paragraph,
    RenderOptions,
    Row,
    Table,
    not_shown,
    number_column,
)
from ctxscope.report.charts.data import FREE, FULL, RESERVED, WindowGrid
from ctxscope.report.palette import KIND_STYLES, Span, Tone
from ctxscope.report.shorten import shorten

if TYPE_CHECKING:
    from ctxscope.budgets.project import RepoShare

_LARGEST_SHOWN = 8
_ON_DEMAND_SHOWN = 8
_UNMEASURED_SHOWN = 4
_FILES_SHOWN = 30
_PARTS_SHOWN = 25
_AGENTS_IN_A_TABLE = 4
_LONGEST_TRIGGER = 36


def report(
    document: Document,
    title: str,
    compactions: int,
    share: RepoShare | None,
    options: RenderOptions,
) -> Iterator[Block]:
    yield Paragraph(wording.heading(document), Tone.STRONG, public=True)
    yield Paragraph(
        shorten(title if document.is_repo_view else f"Session: {title}", 76), Tone.MUTED
    )
    yield Gap()
    if share:
        yield from _repo_view(document, share, options)
        return
    yield Paragraph(wording.occupancy(document), Tone.STRONG, public=True)
    yield Paragraph(wording.room_left(document), public=True)
    yield Paragraph(wording.authorship(document), public=True)
    if thinking := document.thinking:
        yield Paragraph(_thinking(thinking, document), public=True)
    yield from (Gap(), _kinds(document))
    yield Heading("Largest parts", public=True)
    yield largest_parts(document)
    yield from wording.footnotes(document)
    if compactions:
        purpose = f"The session was compacted {wording.times(compactions)}. See what that dropped"
        yield Hint(purpose, wording.command("compaction", *wording.ref_words(document, options)))


def _repo_view(document: Document, share: RepoShare, options: RenderOptions) -> Iterator[Block]:
    """What the repository controls comes first, and the agent's own text last."""
    startup, worst = (numbers.tokens(n, share.basis) for n in (share.startup, share.worst_path))
    yield Paragraph(
        f"This repository adds {startup} tokens to every request.", Tone.STRONG, public=True
    )
    if share.worst_read:
        yield Paragraph(f"Its worst path is {worst}, on reading {share.worst_read}.", public=True)
    yield from _first_files(document, options)
    yield from _not_loaded_yet(document, options)
    yield Heading("The whole request, with the agent's own text", public=True)
    yield Paragraph(
        f"{wording.occupancy(document)} {wording.room_left(document)}", indent=2, public=True
    )
    yield from (Gap(), _kinds(document)._replace(grid=None))
    yield from wording.footnotes(document)


def _first_files(document: Document, options: RenderOptions) -> Iterator[Block]:
    files: dict[tuple[str, Kind], list[Part]] = {}
    for part in document.parts:
        if part.path and part.origin is not Origin.AGENT:
            name = part.label if part.kind is Kind.TOOLS else part.path
            files.setdefault((name, part.kind), []).append(part)
    sizes = sorted(files.items(), key=lambda item: -sum(part.tokens for part in item[1]))
    shown = options.fold(sizes, _LARGEST_SHOWN)
    rows: list[Row] = [
        [
            numbers.tokens(sum(part.tokens for part in parts), basis_of(parts)),
            Span("Listing", kind) if kind is Kind.SKILLS else wording.kind_name(kind),
            name,
        ]
        for (name, kind), parts in shown
    ]
    if rows:
        kind_column, file_column = (
            Column("kind", public=True),
            Column("file", Align.FIT, public=True),
        )
        yield Heading("These files are in the request", public=True)
        yield Table([number_column("tokens"), kind_column, file_column], rows)
        yield from not_shown(sizes, shown)


def _thinking(parts: Sequence[Part], document: Document) -> str:
    tokens = sum(part.tokens for part in parts)
    return (
        f"The history includes {numbers.tokens(tokens, basis_of(parts))} tokens of the model's "
        f"thinking, which is {numbers.share(tokens, document.size)} of the context."
    )


def _kinds(document: Document) -> Table:
    kinds, window = document.kinds, document.window
    most = max(kinds.values(), default=0) or 1
    rows: list[Row] = [
        [
            Span("Unseen in log", kind) if kind is Kind.UNSEEN else wording.kind_name(kind),
            numbers.tokens(tokens, document.basis_of_kind(kind)),
            numbers.share(tokens, document.size),
            Span(numbers.share(tokens, window), Tone.MUTED),
            Bar(tokens / most, kind),
            Span(KIND_STYLES[kind].meaning, Tone.MUTED),
        ]
        for kind, tokens in kinds.items()
    ]
    usable = min(max(document.threshold or window, document.size), window)
    signs = [Span(FULL, kind) for kind in kinds]
    for sign, name, tokens, basis, meaning in (
        (FREE, "Free", usable - document.size, document.size_basis, "room that is left"),
        (
            RESERVED,
            "Reserved",
            window - usable,
            Basis.COUNTED,
            "a margin that compaction keeps empty",
        ),
    ):
        if tokens > 0:
            signs.append(sign)
            size = numbers.tokens(tokens, basis)
            cells = (name, size, "", numbers.share(tokens, window), "", meaning)
            rows.append([Span(cell, Tone.MUTED) for cell in cells])
    columns = [
        Column("kind", public=True),
        number_column("tokens"),
        number_column("of total"),
        number_column("of window"),
        Column("", min_width=70),
        Column("what it is", Align.FIT, public=True, min_width=96),
    ]
    return Table(columns, rows, WindowGrid(kinds, usable, window, signs))


def largest_parts(document: Document) -> Table:
    has_turns = document.turns > 1
    rows: list[Row] = [
        [
            numbers.tokens(group.tokens, basis_of(group.parts)),
            numbers.share(group.tokens, document.size),
            *([f"{group.parts[0].entered:,}"] if has_turns else []),
            wording.kind_name(group.parts[0].kind),
            _group_name(group),
        ]
        for group in largest(document, _LARGEST_SHOWN)
    ]
    columns = [
        number_column("tokens"),
        number_column("of total"),
        *([number_column("since turn")] if has_turns else []),
        Column("kind", public=True),
        Column("part", Align.FIT, public=True),
    ]
    return Table(columns, rows)


def _group_name(group: PartGroup) -> Span:
    name = wording.part_name(group.parts[0])
    if len(group.parts) == 1:
        return name
    count = f" ({len(group.parts):,} {'reads' if group.parts[0].kind is Kind.FILES else 'pieces'})"
    return Span(name.text + count, public_text=name.public_text and name.public_text + count)


def _not_loaded_yet(document: Document, options: RenderOptions) -> Iterator[Block]:
    files = sorted(document.on_demand, key=lambda file: (file.kind is Kind.SKILLS, -file.tokens))
    if files:
        shown = options.fold(files, _ON_DEMAND_SHOWN)
        rows: list[Row] = [
            [
                numbers.tokens(file.tokens, file.basis),
                file.path,
                _trigger(file.trigger),
            ]
            for file in shown
        ]
        columns = [
            number_column("tokens"),
            Column("file", Align.FIT, public=True),
            Column("trigger", Align.FIT, public=True),
        ]
        yield Heading("These files load later, on demand", public=True)
        yield Table(columns, rows)
        yield from not_shown(files, shown)
    if issues := [issue for issue in document.notes if issue.cause is LoadIssueKind.UNMEASURED]:
        listed = options.fold(issues, _UNMEASURED_SHOWN)
        yield Heading("These are not measured, because ctxscope does not run them", public=True)
        yield Bullets([str(issue) for issue in listed], public=True)
        yield from not_shown(issues, listed)


def _trigger(trigger: str) -> str:
    """Leave out whole patterns, since the start of one says little."""
    first, *others = trigger.split(", ")
    is_long = others and len(trigger) > _LONGEST_TRIGGER
    return f"{first} and {len(others):,} more" if is_long else trigger


def parts_report(
    document: Document,
    parts: Sequence[Part],
    sections: Mapping[str, Sequence[Section]],
    options: RenderOptions,
) -> Iterator[Block]:
    """`--part` lists the chosen parts, and each instruction file among them by heading."""
    tokens = sum(part.tokens for part in parts)
    subject = "This part holds" if len(parts) == 1 else f"These {len(parts):,} parts hold"
    yield Paragraph(wording.heading(document), Tone.STRONG, public=True)
    yield Gap()
    yield Paragraph(
        f"{subject} {numbers.tokens(tokens, basis_of(parts))} tokens, "
        f"which is {numbers.share(tokens, document.size)} of the context.",
        Tone.STRONG,
        public=True,
    )
    columns = [
        number_column("tokens"),
        number_column("of total"),
        number_column("since turn"),
        Column("basis", public=True),
        Column("from", public=True),
        Column("part", Align.FIT, public=True),
    ]
    is_long = len(parts) > _PARTS_SHOWN and not options.show_all
    shown = sorted(parts, key=lambda part: -part.tokens)[:_PARTS_SHOWN] if is_long else parts
    yield from (Gap(), Table(columns, [_part_row(part, document) for part in shown]))
    yield from not_shown(parts, shown, "smaller parts, all in their order")
    for part in parts:
        if sections.get(part.id):
            yield Heading(f"{part.label}, by heading")
            yield _sections(part, sections[part.id])
    yield from wording.footnotes(document)


def _part_row(part: Part, document: Document) -> Row:
    name = wording.part_name(part)
    if part.call and part.call.lines:
        name = name._replace(text=f"{name.text}, {numbers.lines([part.call.lines])}")
    return [
        numbers.tokens(part.tokens, part.basis),
        numbers.share(part.tokens, document.size),
        f"{part.entered:,}",
        Span(part.basis, Tone.MUTED),
        Span(wording.AUTHORS[part.origin], Tone.MUTED),
        name,
    ]


def _sections(part: Part, sections: Sequence[Section]) -> Table:
    most = max(section.tokens for section in sections) or 1
    rows: list[Row] = [
        [
            numbers.tokens(section.tokens, part.basis),
            numbers.share(section.tokens, part.tokens),
            Bar(section.tokens / most, part.kind),
            Span(f"{section.first_line}-{section.last_line}", Tone.MUTED),
            f"{'#' * section.level} {section.title}",
        ]
        for section in sections
    ]
    columns = [
        Column("tokens", Align.RIGHT),
        Column("of file", Align.RIGHT),
        Column(""),
        Column("lines", Align.RIGHT),
        Column("heading", Align.FIT),
    ]
    return Table(columns, rows)


def all_agents_report(documents: Sequence[Document], options: RenderOptions) -> Iterator[Block]:
    """`--agent all` sets the agents' repo views side by side."""
    sizes = [_file_sizes(document) for document in documents]
    parts = (part for document in documents for part in document.parts)
    at_start = {part.path for part in parts if part.kind in INSTRUCTION_KINDS}
    paths = sorted(
        {path for column in sizes for path in column},
        key=lambda path: (path not in at_start, -sum(path in column for column in sizes), path),
    )
    shown = options.fold(paths, _FILES_SHOWN)
    own = {Kind.SKILLS, *INSTRUCTION_KINDS}
    rows: list[Row] = [[path, *(column.get(path, "-") for column in sizes)] for path in shown]
    rows += [
        ["skill listings", *(_own_tokens(view, {Kind.SKILLS}) for view in documents)],
        [
            Span("loaded at the start", Tone.STRONG),
            *(Span(_own_tokens(view, own), Tone.STRONG) for view in documents),
        ],
        [
            "with the agent's own text",
            *(numbers.tokens(view.total, view.total_basis) for view in documents),
        ],
    ]
    columns = [Column("file", Align.FIT, public=True), *(number_column(v.agent) for v in documents)]
    yield Paragraph("Each agent loads these tokens from this directory.", Tone.STRONG, public=True)
    for first in range(1, len(columns), _AGENTS_IN_A_TABLE):
        own_columns = slice(first, first + _AGENTS_IN_A_TABLE)
        cells: list[Row] = [[row[0], *row[own_columns]] for row in rows]
        yield from (Gap(), Table([columns[0], *columns[own_columns]], cells))
    yield from not_shown(paths, shown, "more files")
    yield Gap()
    models = wording.and_list([f"{view.model} for {view.agent}" for view in documents])
    for note in (
        "A figure in brackets loads on demand, a dash never loads, and ~ marks an estimate.",
        f"ctxscope assumed the model {models}.",
    ):
        yield Paragraph(note, Tone.MUTED, public=True)


def _file_sizes(document: Document) -> dict[str, str]:
    later = (file for file in document.on_demand if file.kind is not Kind.SKILLS)
    loaded = (part for part in document.parts if part.kind in INSTRUCTION_KINDS)
    sizes = {file.path: f"({numbers.tokens(file.tokens, file.basis)})" for file in later}
    return sizes | {
        part.path: numbers.tokens(part.tokens, part.basis) for part in loaded if part.path
    }


def _own_tokens(document: Document, kinds: set[Kind]) -> str:
    parts = [
        part for part in document.parts if part.kind in kinds and part.origin is not Origin.AGENT
    ]
    basis = combine(document.basis, basis_of(parts))
    return numbers.tokens(sum(part.tokens for part in parts), basis)
