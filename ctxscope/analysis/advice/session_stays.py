"""One pass over a branch, kept as a small record of each part's stay in the window."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ctxscope.model.document import part_id
from ctxscope.model.segment import Form, Segment, ToolCall
from ctxscope.model.session import Moment
from ctxscope.model.vocabulary import Kind, Origin

# A shell runner says how long a command took, so two copies of one file start differently.
_RUNNERS_HEADER = re.compile(r"(?:[A-Z][^\n]{0,500}+\n){1,6}?Output:\n")


@dataclass(slots=True, kw_only=True, eq=False)
class Stay:
    """A part without its text. Requests are numbered along the branch, from 0."""

    part: str
    id: str
    kind: Kind
    origin: Origin
    form: Form
    label: str
    path: str | None
    call: ToolCall | None
    tokens: int
    digest: int
    lines: "array[int]"
    """For a copy of a file, a hash of each line."""
    order: int
    """How many parts entered before it."""
    turn: int
    first: int
    end: int
    """The first request without it."""

    @property
    def stretch(self) -> tuple[int, int]:
        """The first and last line of a copy. A call may ask for more lines than there are."""
        first, last = (self.call and self.call.lines) or (1, len(self.lines))
        return first, min(last, first + len(self.lines) - 1)

    def is_there_with(self, later: "Stay") -> bool:
        return self.end > later.first


class Stays:
    def __init__(self, requests: int) -> None:
        self.all: list[Stay] = []
        self.left: list[Stay] = []
        """What the latest request no longer holds."""
        self._requests = requests
        self._present: dict[int, Stay] = {}
        self._copies: Counter[str] = Counter()

    def see(self, moment: Moment, request: int) -> list[tuple[Segment, Stay]]:
        """What is new in this request. A part that is sent anew, unchanged, goes on staying."""
        leaving: dict[tuple[str, int], list[Stay]] = {}
        for segment in reversed(moment.removed):
            stay = self._present.pop(id(segment))
            self._copies[stay.id] -= 1
            leaving.setdefault((stay.id, stay.digest), []).append(stay)
        entered = list(self._enter(moment, request, leaving))
        self.left = [stay for stays in leaving.values() for stay in stays]
        for stay in self.left:
            stay.end = request
        return entered

    def _enter(
        self, moment: Moment, request: int, leaving: dict[tuple[str, int], list[Stay]]
    ) -> Iterator[tuple[Segment, Stay]]:
        for segment in moment.added:
            self._copies[segment.id] += 1
            if same := leaving.get((segment.id, hash(segment.text))):
                self._present[id(segment)] = same.pop()
                continue
            stay = self._present[id(segment)] = self._record(moment, segment, request)
            self.all.append(stay)
            yield segment, stay

    def _record(self, moment: Moment, segment: Segment, request: int) -> Stay:
        return Stay(
            part=part_id(segment.id, self._copies[segment.id]),
            id=segment.id,
            kind=segment.kind,
            origin=segment.origin,
            form=segment.form,
            label=segment.label,
            path=segment.path,
            call=segment.call,
            tokens=moment.tokens(segment),
            digest=hash(segment.text),
            lines=array("q", map(hash, _file_lines(segment))),
            order=len(self.all),
            turn=moment.turn.turn,
            first=request,
            end=self._requests,
        )


def _file_lines(segment: Segment) -> list[str]:
    if segment.kind is not Kind.FILES or not segment.text:
        return []
    header = _RUNNERS_HEADER.match(segment.text)
    return segment.text[header.end() if header else 0 :].rstrip().split("\n")
