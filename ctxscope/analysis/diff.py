"""This module finds what differs between any two documents."""

import json
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import takewhile

from ctxscope.analysis import cache_miss
from ctxscope.analysis.cache_miss import TOOLS_CHANGED, CacheMiss, FirstChange
from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.model.segment import layout_of
from ctxscope.model.session import Session

_LONGEST_COMPARED = 20_000
"""No common lines are sought in a longer range that differs, since that can take minutes."""


class ChangeKind(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    MOVED = "moved"


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """A change is a part that differs. A part that only has a new kind is no change."""

    change: ChangeKind
    kind: Kind
    label: str
    path: str | None
    delta: int
    before: Part | None
    after: Part | None

    @property
    def part(self) -> Part:
        """This is the part as it is now, or as it was if it was removed."""
        part = self.after or self.before
        assert part
        return part

    @property
    def basis(self) -> Basis:
        return basis_of(part for part in (self.before, self.after) if part)

    @property
    def patch(self) -> str | None:
        """Return the lines that differ, for a part whose text changed."""
        return _patch(self.before, self.after) if self.before and self.after else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    a: Document
    b: Document
    shared_prefix: int
    """Both begin with this many tokens. Nothing after them can come from the prompt cache."""
    changes: tuple[Change, ...]
    """These are in the order of `b`, with removed parts where they stood."""
    unchanged: int
    cache_miss: CacheMiss | None = None
    shrank: bool = False
    """`b` grew from `a` and is smaller, and the log records no compaction."""

    @property
    def delta(self) -> int:
        return self.b.size - self.a.size

    @property
    def delta_basis(self) -> Basis:
        return combine(self.a.size_basis, self.b.size_basis)

    @property
    def parts_basis(self) -> Basis:
        return combine(self.a.parts_basis, self.b.parts_basis)

    @property
    def prefix_basis(self) -> Basis:
        prefix = [part for part in self.b.parts if part.start < self.shared_prefix]
        return combine(self.b.basis, self.b.basis_of_sum(prefix))

    def basis_of_kind(self, kind: Kind) -> Basis:
        return combine(*(change.basis for change in self.changes if change.kind is kind))

    @property
    def kinds(self) -> dict[Kind, int]:
        """Return net tokens, for the kinds that changed."""
        net: dict[Kind, int] = {}
        for change in self.changes:
            net[change.kind] = net.get(change.kind, 0) + change.delta
        return {kind: net[kind] for kind in Kind if kind in net}


def compare(a: Document, b: Document, session: Session | None = None) -> Diff:
    """With the session that holds both, a turn against its parent also explains the cache."""
    pairs = _pair(a.parts, b.parts)
    changes = tuple(_changes(a.parts, b.parts, pairs))
    shared, first = _shared_prefix(a.parts, b.parts)
    unchanged = len(b.parts) - sum(change.after is not None for change in changes)
    diff = Diff(a=a, b=b, shared_prefix=shared, changes=changes, unchanged=unchanged)
    if session is None or session.turns[b.turn - 1].parent != a.turn:
        return diff
    edit = _change_of_tools(changes) or _first_edit(changes, first)
    both_reported = a.reported is not None and b.reported is not None
    return replace(
        diff,
        cache_miss=cache_miss.explain(session, b.turn, shared, edit),
        shrank=both_reported and b.total < a.total and not session.turns[b.turn - 1].compacted,
    )


def _family(part: Part) -> Kind:
    """A prompt becomes history, and one file can be loaded at start or on demand."""
    if part.kind in INSTRUCTION_KINDS:
        return Kind.INSTRUCTIONS
    return Kind.HISTORY if part.kind is Kind.PROMPT else part.kind


# From surest to loosest. Ids only agree within a session; contents and names agree across them.
_KEYS: tuple[Callable[[Part], Hashable], ...] = (
    lambda part: (part.id, part.text, part.path),
    lambda part: part.text and (_family(part), part.path, part.text),
    lambda part: (_family(part), part.id, part.path),
    lambda part: (_family(part), part.path or part.label),
    # A result that the agent has cleared is no longer its file.
    lambda part: part.call and part.call.id and (part.id, part.call.tool),
)


def _pair(old: Sequence[Part], new: Sequence[Part]) -> dict[int, int]:
    """Return the position in `old` of each part of `new` that is the same part."""
    pairs: dict[int, int] = {}
    unpaired_old = list(range(len(old)))
    unpaired_new = list(range(len(new)))
    for key_of in _KEYS:
        waiting: dict[Hashable, deque[int]] = {}
        for at in unpaired_old:
            waiting.setdefault(key_of(old[at]), deque()).append(at)
        for at in unpaired_new:
            if (key := key_of(new[at])) and waiting.get(key):
                pairs[at] = waiting[key].popleft()
        unpaired_old = sorted(at for queue in waiting.values() for at in queue)
        unpaired_new = [at for at in unpaired_new if at not in pairs]
    return dict(sorted(pairs.items()))


def _changes(old: Sequence[Part], new: Sequence[Part], pairs: dict[int, int]) -> Iterator[Change]:
    # Where unseen text lies is our own inference, so it never counts as moved.
    seen = [at for at in pairs.values() if old[at].kind is not Kind.UNSEEN]
    in_order = _longest_rising(seen)
    paired = set(pairs.values())
    removed = deque(at for at in range(len(old)) if at not in paired)
    anchors = deque(sorted(in_order))
    for at, part in enumerate(new):
        while removed and (not anchors or removed[0] < anchors[0]):
            yield _change(ChangeKind.REMOVED, old[removed.popleft()], None)
        was = old[pairs[at]] if at in pairs else None
        if stayed := pairs.get(at) in in_order:
            anchors.popleft()
        if was is None:
            yield _change(ChangeKind.ADDED, None, part)
        elif (was.text, was.tokens) != (part.text, part.tokens):
            yield _change(ChangeKind.CHANGED, was, part)
        elif not stayed and part.kind is not Kind.UNSEEN:
            yield _change(ChangeKind.MOVED, was, part)
    yield from (_change(ChangeKind.REMOVED, old[at], None) for at in removed)


def _change(change: ChangeKind, before: Part | None, after: Part | None) -> Change:
    part = after or before
    assert part
    delta = (after.tokens if after else 0) - (before.tokens if before else 0)
    return Change(
        change=change,
        kind=part.kind,
        label=part.label,
        path=part.path,
        delta=delta,
        before=before,
        after=after,
    )


def _longest_rising(values: list[int]) -> set[int]:
    """Return the most values that are already in order. The others are the ones that moved."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for value in values:
        length = bisect_left(ends, value)
        previous[value] = ends[length - 1] if length else None
        ends[length : length + 1] = [value]
    rising = set()
    last = ends[-1] if ends else None
    while last is not None:
        rising.add(last)
        last = previous[last]
    return rising


def _shared_prefix(old: Sequence[Part], new: Sequence[Part]) -> tuple[int, list[Part]]:
    """Return its tokens, and the part of each document at which it ends, unless `new` only adds."""
    seen_old, seen_new = ([p for p in parts if p.kind is not Kind.UNSEEN] for parts in (old, new))
    same = 0
    for was, now in zip(seen_old, seen_new, strict=False):
        if (was.role, was.text) != (now.role, now.text) or (
            not was.text and was.tokens != now.tokens
        ):
            break
        same += 1
    ends = [
        seen[same].start if same < len(seen) else sum(part.tokens for part in parts)
        for seen, parts in ((seen_old, old), (seen_new, new))
    ]
    if same == len(seen_old):
        return min(ends), []
    return min(ends), [seen_old[same], *seen_new[same : same + 1]]


def _change_of_tools(changes: Sequence[Change]) -> FirstChange | None:
    added = (change.after for change in changes if change.after and not change.before)
    return TOOLS_CHANGED if any(part.changes_tools for part in added) else None


def _first_edit(changes: Sequence[Change], first: list[Part]) -> FirstChange | None:
    for change in changes:
        if any(part is change.before or part is change.after for part in first):
            return FirstChange(change.label, f"was {change.change}", part=change.part)
    return FirstChange(first[0].label, "changed", part=first[0]) if first else None


def _patch(before: Part, after: Part) -> str | None:
    """Return unified hunks with no context. A read's own line numbers are not compared."""
    old = _lines(before)
    new = _lines(after)
    if old == new:
        old = before.text.split("\n")
        new = after.text.split("\n")
    hunks = []
    for i1, i2, j1, j2 in _differences(old, new):
        hunks.append(f"@@ -{_range(i1, i2, before)} +{_range(j1, j2, after)} @@")
        hunks += [f"-{line}" for line in old[i1:i2]] + [f"+{line}" for line in new[j1:j2]]
    return "\n".join(hunks) or None


def _lines(part: Part) -> list[str]:
    if part.kind is Kind.FILES:
        return layout_of(part.call).strip_line_numbers(part.text).split("\n")
    if part.text.startswith('{"'):
        try:
            spread = json.dumps(json.loads(part.text), indent=1, ensure_ascii=False)
        except (ValueError, RecursionError):
            return part.text.split("\n")
        return spread.replace("\\n", "\\n\n").split("\n")
    return part.text.split("\n")


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    old = old[start : len(old) - end]
    new = new[start : len(new) - end]
    if len(old) + len(new) > _LONGEST_COMPARED:
        yield start, start + len(old), start, start + len(new)
        return
    for operation, i1, i2, j1, j2 in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            yield start + i1, start + i2, start + j1, start + j2


def _common_start(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))


def _range(start: int, end: int, part: Part) -> str:
    first_line = start + (part.call.lines[0] if part.call and part.call.lines else 1)
    if start == end:  # A hunk names an empty range by the line before it.
        return f"{first_line - 1},0"
    return f"{first_line}" if end - start == 1 else f"{first_line},{end - start}"
