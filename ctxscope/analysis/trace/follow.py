"""This module follows one sentence or one file through every turn, in a single pass."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ctxscope.analysis.loss_cause import LossCause, cause_of_loss
from ctxscope.analysis.matching import (
    CountTokens,
    Occurrence,
    SearchableText,
    TokenRange,
    key_of,
    locate,
    normalise,
)
from ctxscope.analysis.trace import not_loaded
from ctxscope.analysis.trace.similar import Mention, SimilarSentences
from ctxscope.model.document import Document
from ctxscope.model.enums import Fidelity, Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Segment
from ctxscope.model.session import Session, TurnDelta

LineRanges = tuple[tuple[int, int], ...]

_WHOLE = 1 << 62
_FROM_A_FILE = {Kind.INSTRUCTIONS: "loaded", Kind.RULES: "injected", Kind.FILES: "read"}


@dataclass(frozen=True, slots=True, kw_only=True)
class TracePoint:
    """A point measures the last copy on one turn. Its figures are None if there is no copy."""

    turn: int
    size: int
    copies: int
    kind: Kind | None = None
    share: float | None = None
    depth: float | None = None
    tokens_since: int | None = None
    lines: LineRanges = ()
    """The document holds these lines of a file that was read."""


class EventKind(StrEnum):
    ENTERED = "entered"
    LOST = "lost"
    RETURNED = "returned"


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceEvent:
    turn: int
    event: EventKind
    cause: str
    loss: LossCause | None = None
    """This says why the text left, if it did."""
    quotes: bool = False
    """The cause holds a label that can quote the conversation."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    text: str
    document: Document
    """This is the document of the last turn that was followed."""
    path: str | None
    """The text names this file, if it names one."""
    points: tuple[TracePoint, ...]
    events: tuple[TraceEvent, ...]
    nearest: tuple[str, ...]
    """If nothing matched, these sentences are the most like the text."""
    later: tuple[Mention, ...]
    """These later sentences share its key words, and so may override it."""

    absence: str | None = None
    """This says why a text that the repository holds was never sent."""

    @property
    def is_present(self) -> bool:
        return bool(self.events) and self.events[-1].event is not EventKind.LOST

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
    """Follow a text up to a document's turn: through `turns`, or else through every turn."""
    if not key_of(text):
        raise CtxscopeError("there is nothing to trace: give a sentence or a path")
    sentence = _SentenceTracker(text)
    file = _FileTracker(text)
    similar = SimilarSentences(text)
    has_entered = False
    for delta in session.iter_deltas(turns or range(1, document.turn + 1)):
        count = session.counter(delta.turn.turn)
        sentence.observe(delta, count)
        file.observe(delta, count)
        sent_again = {segment.text for segment in delta.removed}
        for segment in (added for added in delta.added if added.text not in sent_again):
            if has_entered := has_entered or sentence.holds(segment):
                similar.after(segment, delta.turn.turn)
            else:
                similar.before(segment)
    trail = file if file.events else sentence
    setup = None if trail.events else session.setup()
    return Trace(
        absence=not_loaded.why_not_loaded(text, document, setup) if setup else None,
        text=text,
        document=document,
        path=file.path,
        points=tuple(trail.points),
        events=tuple(trail.events),
        nearest=() if trail.events else similar.nearest(),
        later=similar.later() if trail is sentence else (),
    )


class _Hit(NamedTuple):
    segment: Segment
    copies: int
    last: TokenRange


class _Tracker(ABC):
    def __init__(self) -> None:
        self.points: list[TracePoint] = []
        self.events: list[TraceEvent] = []
        self._hits: dict[int, _Hit] = {}
        self._copies = 0

    @abstractmethod
    def match(self, segment: Segment, count: CountTokens) -> _Hit | None: ...

    def lines(self) -> LineRanges:
        return ()

    def holds(self, segment: Segment) -> bool:
        return id(segment) in self._hits

    def observe(self, delta: TurnDelta, count: CountTokens) -> None:
        was_there = bool(self._hits)
        gone = [
            self._hits.pop(id(segment)) for segment in delta.removed if id(segment) in self._hits
        ]
        new = [hit for segment in delta.added if (hit := self.match(segment, count))]
        self._hits.update((id(hit.segment), hit) for hit in new)
        self._copies += sum(hit.copies for hit in new) - sum(hit.copies for hit in gone)
        turn = delta.turn.turn
        if self._hits and not was_there:
            event = EventKind.RETURNED if self.events else EventKind.ENTERED
            self.events.append(_arrival(turn, event, new[0].segment))
        elif was_there and not self._hits:
            loss = cause_of_loss(delta.turn, self.points[-1].turn, (hit.segment for hit in gone))
            self.events.append(
                TraceEvent(turn=turn, event=EventKind.LOST, cause=str(loss), loss=loss)
            )
        self.points.append(self._point(delta))

    def _point(self, delta: TurnDelta) -> TracePoint:
        if not self._hits:
            return TracePoint(turn=delta.turn.turn, size=delta.size, copies=0)
        last = max(self._candidates(delta), key=lambda copy: copy.before)
        return TracePoint(
            turn=delta.turn.turn,
            size=delta.size,
            copies=self._copies,
            kind=last.part.kind,
            share=last.tokens / max(delta.size, 1),
            depth=last.depth,
            tokens_since=last.since,
            lines=self.lines(),
        )

    def _candidates(self, delta: TurnDelta) -> Iterator[Occurrence]:
        """The newest hit is the last one, unless it is in the tools or the system prompt."""
        for hit in reversed(self._hits.values()):
            yield locate(delta.part(hit.segment), hit.last, delta.size)
            if hit.segment.kind not in (Kind.TOOLS, Kind.SYSTEM):
                return


class _SentenceTracker(_Tracker):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._key = key_of(text)

    def match(self, segment: Segment, count: CountTokens) -> _Hit | None:
        text = SearchableText(segment.text)
        if not (copies := text.plain.count(self._key)):
            return None
        return _Hit(segment, copies, text.span(text.plain.rfind(self._key), self._key, count))


class _FileTracker(_Tracker):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._wanted = _comparable(text.strip())
        self._is_absolute = text.startswith("/") or text[1:2] == ":"
        self.path: str | None = None

    def match(self, segment: Segment, count: CountTokens) -> _Hit | None:
        if not segment.path:
            return None
        path = _comparable(segment.path)
        wanted = self._wanted
        if not (path.endswith(wanted) or (self._is_absolute and wanted.endswith(path))):
            return None
        self.path = self.path or segment.path
        return _Hit(segment, 1, TokenRange(0, _WHOLE))

    def lines(self) -> LineRanges:
        calls = (hit.segment.call for hit in self._hits.values())
        merged: list[tuple[int, int]] = []
        for first, last in sorted(call.lines for call in calls if call and call.lines):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(merged[-1][1], last))
            else:
                merged.append((first, last))
        return tuple(merged)


def _comparable(path: str) -> str:
    return "/" + normalise(path).replace("\\", "/").removeprefix("./").lstrip("/")


def _arrival(turn: int, event: EventKind, segment: Segment) -> TraceEvent:
    if segment.typed:
        cause = "typed by the user"
    elif segment.kind in _FROM_A_FILE:
        cause = f"{_FROM_A_FILE[segment.kind]} from {segment.label}"
    elif segment.kind is Kind.SUMMARY:
        cause = "quoted by the summary"
    else:
        return TraceEvent(turn=turn, event=event, cause=f"in {segment.label}", quotes=True)
    return TraceEvent(turn=turn, event=event, cause=cause)
