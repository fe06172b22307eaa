"""This module makes the rows of the tree: kinds, their parts, and what those open into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

from ctxscope.model.basis import Basis, basis_of
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.tui.grouping import BY_KIND, Group, Grouping, style_of

SHOWN_A_KIND = 5

_tokens = attrgetter("tokens")


class PartRow(NamedTuple):
    key: tuple[str, ...]
    """The key is the same from turn to turn. It starts with kind, file, more, part or section."""
    label: str
    parts: Sequence[Part]
    tokens: int
    guide: str = ""
    """These are the tree's lines to the left of the label."""
    count_label: str = ""
    opened: bool | None = None
    """This is None if the row has nothing under it."""
    section: Section | None = None

    @property
    def basis(self) -> Basis:
        return basis_of(self.parts)

    @property
    def offset(self) -> int:
        """Return where its text begins in its first part's."""
        if self.section is None:
            return 0
        return max(self.parts[0].text.find(self.section.text), 0)

    @property
    def contents(self) -> Sequence[Part]:
        """Return its parts; for a section, the part cut down to that section."""
        if self.section is None:
            return self.parts
        whole = self.parts[0]
        start = whole.start + whole.tokens * self.offset // max(len(whole.text), 1)
        return [replace(whole, text=self.section.text, tokens=self.tokens, start=start)]


@dataclass(slots=True)
class TreeState:
    """This says how the user has arranged the tree. It carries over from turn to turn."""

    by_size: bool = True
    opened: set[tuple[str, ...]] = field(default_factory=set)
    pinned: str | None = None
    """The part with this id is never folded into a counted row."""
    grouping: Grouping = BY_KIND
    """This says what the top rows stand for. Their keys say `kind` either way."""

    def rows(self, document: Document, sections: Mapping[str, Sequence[Section]]) -> list[PartRow]:
        """Return the rows that are not folded away. `sections` is keyed by the text of a part."""
        groups: dict[Group, list[Part]] = {}
        for part in document.parts:
            groups.setdefault(self.grouping(part), []).append(part)
        kinds = [self._kind(kind, parts) for kind, parts in groups.items()]
        rows = []
        for row in self._sorted(kinds):
            rows.append(row)
            for item in _guided(self._items(row.parts), "") if row.opened else ():
                rows.append(item)
                if item.opened and item.key[0] != "more":
                    stem = "│ " if item.guide == "├ " else "  "
                    rows.extend(_guided(self._children(item, sections), stem))
        return rows

    def reveal(self, part: Part) -> None:
        self.pinned = part.id
        self.opened.add(("kind", self.grouping(part)))

    def _sorted(self, rows: list[PartRow]) -> list[PartRow]:
        return sorted(rows, key=_tokens, reverse=True) if self.by_size else rows

    def _kind(self, kind: Group, parts: list[Part]) -> PartRow:
        key = ("kind", kind)
        count = f"{len(parts):,}" if len(parts) > 1 else ""
        name = style_of(kind).name + (" (not in the log)" if kind is Kind.UNSEEN else "")
        return PartRow(key, name, parts, _sum(parts), "", count, key in self.opened)

    def _items(self, parts: Sequence[Part]) -> list[PartRow]:
        """List a kind's largest items, then a row for the rest, then the rest if that is open."""
        items = _merge_reads(parts)
        if len(items) <= SHOWN_A_KIND + 1:
            return self._sorted([*map(self._item, items)])
        sizes = [*map(_sum, items)]
        kept = set(sorted(range(len(items)), key=sizes.__getitem__, reverse=True)[:SHOWN_A_KIND])
        key = ("more", self.grouping(parts[0]))
        if key not in self.opened:
            kept |= {n for n, item in enumerate(items) for part in item if part.id == self.pinned}
        rest = [item for n, item in enumerate(items) if n not in kept]
        folded = [part for item in rest for part in item]
        more = PartRow(key, f"{len(rest):,} more", folded, _sum(folded), opened=key in self.opened)
        rows = [*self._sorted([self._item(items[n]) for n in sorted(kept)]), more]
        return rows + self._sorted([*map(self._item, rest)]) if more.opened else rows

    def _item(self, parts: list[Part]) -> PartRow:
        first = parts[0]
        if len(parts) > 1:
            key = ("file", first.path or "")
            return PartRow(
                key, key[1], parts, _sum(parts), "", f"×{len(parts)}", key in self.opened
            )
        key = ("part", first.id)
        opened = key in self.opened if first.kind in INSTRUCTION_KINDS else None
        return PartRow(key, first.label, parts, first.tokens, opened=opened)

    def _children(self, item: PartRow, sections: Mapping[str, Sequence[Section]]) -> list[PartRow]:
        if item.key[0] == "file":
            reads = [PartRow(("part", p.id), _read_label(p), [p], p.tokens) for p in item.parts]
            return self._sorted(reads)
        part = item.parts[0]
        return self._sorted(
            [
                PartRow(("section", part.id, str(n)), _heading(s), [part], s.tokens, section=s)
                for n, s in enumerate(sections.get(part.text, ()))
            ]
        )


def locate(rows: Sequence[PartRow], wanted: PartRow) -> int:
    """Find the row that is `wanted`, or the innermost that holds its part, or its kind's."""
    keys = [row.key for row in rows]
    if wanted.key in keys:
        return keys.index(wanted.key)
    part = wanted.parts[0]
    nearest: list[tuple[str, ...]] = [("kind", part.kind), ("kind", part.origin)]
    if wanted.key[0] != "more":
        nearest[:0] = [("part", part.id), ("file", _read_path(part) or "")]
    return next((keys.index(key) for key in nearest if key in keys), 0)


def part_row(part: Part) -> PartRow:
    return PartRow(("part", part.id), part.label, [part], part.tokens)


def _sum(parts: Sequence[Part]) -> int:
    return sum(map(_tokens, parts))


def _read_path(part: Part) -> str | None:
    return part.path if part.kind is Kind.FILES else None


def _merge_reads(parts: Sequence[Part]) -> list[list[Part]]:
    items: dict[str | int, list[Part]] = {}
    for number, part in enumerate(parts):
        items.setdefault(_read_path(part) or number, []).append(part)
    return list(items.values())


def _guided(rows: list[PartRow], stem: str) -> Iterator[PartRow]:
    for number, row in enumerate(rows, 1):
        yield row._replace(guide=stem + ("└ " if number == len(rows) else "├ "))


def _read_label(part: Part) -> str:
    lines = part.call.lines if part.call else None
    return f"turn {part.entered:,}" + (f", lines {lines[0]:,}–{lines[1]:,}" if lines else "")


def _heading(section: Section) -> str:
    return f"{'#' * section.level} {section.title}".strip()
