"""This module passes over a branch once, and records how long each part stayed."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ctxscope.model.document import part_id
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType, Segment, ToolCall, layout_of
from ctxscope.model.session import TurnDelta


@dataclass(slots=True, kw_only=True, eq=False)
class PartLifetime:
    """This is a part without its text. Requests are numbered along the branch, from 0."""

    part: str
    id: str
    kind: Kind
    origin: Origin
    block_type: BlockType
    label: str
    path: str | None
    call: ToolCall | None
    tokens: int
    digest: int
    lines: "array[int]"
    """For a copy of a file, this holds a hash of each line."""
    order: int
    """This many parts entered before it."""
    turn: int
    first: int
    end: int
    """This is the first request without it."""

    @property
    def line_range(self) -> tuple[int, int]:
        """Return the first and last line of a copy. A call may ask for more than there are."""
        first, last = (self.call and self.call.lines) or (1, len(self.lines))
        return first, min(last, first + len(self.lines) - 1)

    def is_there_with(self, later: "PartLifetime") -> bool:
        return self.end > later.first


class LifetimeTracker:
    def __init__(self, turn_count: int) -> None:
        self.all: list[PartLifetime] = []
        self.left: list[PartLifetime] = []
        """The latest request no longer holds these."""
        self._turn_count = turn_count
        self._present: dict[int, PartLifetime] = {}
        self._copies: Counter[str] = Counter()

    def observe(self, delta: TurnDelta, position: int) -> list[tuple[Segment, PartLifetime]]:
        """Return what is new in this request. A part that is sent anew, unchanged, is not new."""
        leaving: dict[tuple[str, int], list[PartLifetime]] = {}
        for segment in reversed(delta.removed):
            lifetime = self._present.pop(id(segment))
            self._copies[lifetime.id] -= 1
            leaving.setdefault((lifetime.id, lifetime.digest), []).append(lifetime)
        entered = list(self._enter(delta, position, leaving))
        self.left = [lifetime for lifetimes in leaving.values() for lifetime in lifetimes]
        for lifetime in self.left:
            lifetime.end = position
        return entered

    def _enter(
        self, delta: TurnDelta, position: int, leaving: dict[tuple[str, int], list[PartLifetime]]
    ) -> Iterator[tuple[Segment, PartLifetime]]:
        for segment in delta.added:
            self._copies[segment.id] += 1
            if same := leaving.get((segment.id, hash(segment.text))):
                self._present[id(segment)] = same.pop()
                continue
            lifetime = self._present[id(segment)] = self._record(delta, segment, position)
            self.all.append(lifetime)
            yield segment, lifetime

    def _record(self, delta: TurnDelta, segment: Segment, position: int) -> PartLifetime:
        return PartLifetime(
            part=part_id(segment.id, self._copies[segment.id]),
            id=segment.id,
            kind=segment.kind,
            origin=segment.origin,
            block_type=segment.block_type,
            label=segment.label,
            path=segment.path,
            call=segment.call,
            tokens=delta.tokens(segment),
            digest=hash(segment.text),
            lines=array("q", map(hash, _file_lines(segment))),
            order=len(self.all),
            turn=delta.turn.turn,
            first=position,
            end=self._turn_count,
        )


def _file_lines(segment: Segment) -> list[str]:
    if segment.kind is not Kind.FILES or not segment.text:
        return []
    return segment.text[layout_of(segment.call).body_start :].rstrip().split("\n")
