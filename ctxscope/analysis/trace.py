"""One sentence or one file, followed through every turn in a single pass."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.analysis import absence
from ctxscope.analysis.matching import Counter, Placed, Span, Text, key_of, place, plain
from ctxscope.analysis.related import Mention, Neighbours
from ctxscope.analysis.standing import cause_of_loss
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Segment
from ctxscope.model.session import Moment, Session
from ctxscope.model.vocabulary import Fidelity, Kind

Lines = tuple[tuple[int, int], ...]

_WHOLE = 1 << 62
_FROM_A_FILE = {Kind.INSTRUCTIONS: "loaded", Kind.RULES: "injected", Kind.FILES: "read"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """One turn. The measurements are of the last copy, and None where there is none."""

    turn: int
    size: int
    copies: int
    kind: Kind | None = None
    share: float | None = None
    depth: float | None = None
    tokens_since: int | None = None
    lines: Lines = ()
    """For a file that was read, the lines that the document holds."""


class EventKind(StrEnum):
    ENTERED = "entered"
    LOST = "lost"
    RETURNED = "returned"


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    turn: int
    event: EventKind
    cause: str
    quotes: bool = False
    """Whether the cause holds a label that can quote the conversation."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    text: str
    document: Document
    """That of the last turn followed."""
    path: str | None
    """The file that the text names, if it names one."""
    sightings: tuple[Sighting, ...]
    events: tuple[Event, ...]
    nearest: tuple[str, ...]
    """With no match, the sentences most like the text."""
    later: tuple[Mention, ...]
    """Later sentences that share its key words, and so may override it."""

    absence: str | None = None
    """Why a text that the repository holds was never sent."""

    @property
    def verdict(self) -> str:
        if not self.events:
            is_partial = self.document.fidelity is Fidelity.PARTIAL
            return (
                "Not in the recorded part of the context" if is_partial else "Never in the context"
            )
        last = self.events[-1]
        if last.event is EventKind.LOST:
            return f"Lost at turn {last.turn}: {last.cause}"
        return f"In the context since turn {last.turn}"


def trace(session: Session, document: Document, text: str, turns: Sequence[int] = ()) -> Trace:
    """Follow a text up to a document's turn: through `turns`, or else through all, rewound too."""
    if not key_of(text):
        raise CtxscopeError("there is nothing to trace: give a sentence or a path")
    sentence, file, neighbours = _SentenceTrail(text), _FileTrail(text), Neighbours(text)
    has_entered = False
    for moment in session.moments(turns or range(1, document.turn + 1)):
        count = session.counter(moment.turn.turn)
        sentence.see(moment, count)
        file.see(moment, count)
        sent_again = {segment.text for segment in moment.removed}
        for segment in (each for each in moment.added if each.text not in sent_again):
            if has_entered := has_entered or sentence.holds(segment):
                neighbours.after(segment, moment.turn.turn)
            else:
                neighbours.before(segment)
    trail = file if file.events else sentence
    setup = None if trail.events else session.setup()
    return Trace(
        absence=absence.explain(text, document, setup) if setup else None,
        text=text,
        document=document,
        path=file.path,
        sightings=tuple(trail.sightings),
        events=tuple(trail.events),
        nearest=() if trail.events else neighbours.nearest(),
        later=neighbours.later() if trail is sentence else (),
    )


class _Hit(NamedTuple):
    segment: Segment
    copies: int
    last: Span


class _Trail(ABC):
    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self.events: list[Event] = []
        self._hits: dict[int, _Hit] = {}
        self._copies = 0

    @abstractmethod
    def match(self, segment: Segment, count: Counter) -> _Hit | None: ...

    def lines(self) -> Lines:
        return ()

    def holds(self, segment: Segment) -> bool:
        return id(segment) in self._hits

    def see(self, moment: Moment, count: Counter) -> None:
        was_there = bool(self._hits)
        gone = [self._hits.pop(id(each)) for each in moment.removed if id(each) in self._hits]
        new = [hit for each in moment.added if (hit := self.match(each, count))]
        self._hits.update((id(hit.segment), hit) for hit in new)
        self._copies += sum(hit.copies for hit in new) - sum(hit.copies for hit in gone)
        turn = moment.turn.turn
        if self._hits and not was_there:
            event = EventKind.RETURNED if self.events else EventKind.ENTERED
            self.events.append(_arrival(turn, event, new[0].segment))
        elif was_there and not self._hits:
            cause = cause_of_loss(moment, self.sightings[-1].turn, (hit.segment for hit in gone))
            self.events.append(Event(turn=turn, event=EventKind.LOST, cause=cause))
        self.sightings.append(self._sighting(moment))

    def _sighting(self, moment: Moment) -> Sighting:
        if not self._hits:
            return Sighting(turn=moment.turn.turn, size=moment.size, copies=0)
        last = max(self._candidates(moment), key=lambda placed: placed.before)
        return Sighting(
            turn=moment.turn.turn,
            size=moment.size,
            copies=self._copies,
            kind=last.part.kind,
            share=last.tokens / max(moment.size, 1),
            depth=last.depth,
            tokens_since=last.since,
            lines=self.lines(),
        )

    def _candidates(self, moment: Moment) -> Iterator[Placed]:
        """The newest hit is the last one, unless it is in the tools or the system prompt."""
        for hit in reversed(self._hits.values()):
            yield place(moment.part(hit.segment), hit.last, moment.size)
            if hit.segment.kind not in (Kind.TOOLS, Kind.SYSTEM):
                return


class _SentenceTrail(_Trail):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._key = key_of(text)

    def match(self, segment: Segment, count: Counter) -> _Hit | None:
        text = Text(segment.text)
        if not (copies := text.plain.count(self._key)):
            return None
        return _Hit(segment, copies, text.span(text.plain.rfind(self._key), self._key, count))


class _FileTrail(_Trail):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._wanted = _comparable(text.strip())
        self._is_absolute = text.startswith("/") or text[1:2] == ":"
        self.path: str | None = None

    def match(self, segment: Segment, count: Counter) -> _Hit | None:
        if not segment.path:
            return None
        path, wanted = _comparable(segment.path), self._wanted
        if not (path.endswith(wanted) or (self._is_absolute and wanted.endswith(path))):
            return None
        self.path = self.path or segment.path
        return _Hit(segment, 1, Span(0, _WHOLE))

    def lines(self) -> Lines:
        calls = (hit.segment.call for hit in self._hits.values())
        merged: list[tuple[int, int]] = []
        for first, last in sorted(call.lines for call in calls if call and call.lines):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(merged[-1][1], last))
            else:
                merged.append((first, last))
        return tuple(merged)


def _comparable(path: str) -> str:
    return "/" + plain(path).replace("\\", "/").removeprefix("./").lstrip("/")


def _arrival(turn: int, event: EventKind, segment: Segment) -> Event:
    if segment.typed:
        cause = "typed by the user"
    elif segment.kind in _FROM_A_FILE:
        cause = f"{_FROM_A_FILE[segment.kind]} from {segment.label}"
    elif segment.kind is Kind.SUMMARY:
        cause = "quoted by the summary"
    else:
        return Event(turn=turn, event=event, cause=f"in {segment.label}", quotes=True)
    return Event(turn=turn, event=event, cause=cause)
