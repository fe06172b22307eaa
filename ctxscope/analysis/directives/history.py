"""This module follows a branch's directives: where each was given, and when any was lost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxscope.analysis import directives
from ctxscope.analysis.loss_cause import LossCause, cause_of_loss
from ctxscope.analysis.matching import NearestSentences, key_of, normalise
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.model.segment import Segment
from ctxscope.model.session import Session, TurnDelta


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """A directive is a sentence that sets a standing rule. Reports call it a rule."""

    text: str
    kind: Kind | None
    """This is None for a pinned sentence that was never in the document."""
    path: str | None = None
    line: int | None = None
    turn: int | None = None
    typed: bool = False
    pinned: bool = False
    trigger: str | None = None

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def is_own(self) -> bool:
        """Say whether it is the user's own word, with no file to come back from."""
        return self.typed or self.pinned


@dataclass(frozen=True, slots=True, kw_only=True)
class Loss:
    """A loss is a directive's last word-for-word copy leaving the document."""

    directive: Directive
    turn: int
    cause: LossCause
    nearest: str | None
    """This is the summary's most similar sentence. A person must judge if it means the same."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PastCompaction:
    turn: int
    """This is the first turn after the compaction."""
    before: int | None
    after: int
    dropped: dict[Kind, int]
    """These tokens were dropped, by kind."""
    lost: tuple[Loss, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class DirectiveHistory:
    directives: tuple[Directive, ...]
    """Pinned ones come first, then typed ones, then those of files, each in the order given."""
    losses: dict[str, Loss]
    """This holds each directive's latest loss, by key. It may have come back since."""
    compactions: tuple[PastCompaction, ...]


def track_directives(session: Session, turn: int, pins: Sequence[str] = ()) -> DirectiveHistory:
    """Pass once over the branch that leads to a turn."""
    tracker = _DirectiveTracker(session, pins)
    for delta in session.iter_deltas(session.branch(turn)):
        tracker.observe(delta)
    return tracker.history()


class _DirectiveTracker:
    def __init__(self, session: Session, pins: Sequence[str]) -> None:
        self._session = session
        self._pins = {key_of(pin): pin for pin in pins if key_of(pin)}
        self._directives: dict[str, Directive] = {}
        self._holders: dict[str, Segment] = {}
        """For each directive, this names one segment that holds it now."""
        self._found: dict[tuple[str, bool], list[directives.Sentence]] = {}
        self._losses: dict[str, Loss] = {}
        self._compactions: list[PastCompaction] = []
        self._previous: tuple[int, int] | None = None

    def observe(self, delta: TurnDelta) -> None:
        removed = set(map(id, delta.removed))
        orphans = {k: s for k, s in self._holders.items() if id(s) in removed} if removed else {}
        for key in orphans:
            del self._holders[key]
        for segment in delta.added:
            self._gather(delta, segment)
        lost = tuple(self._lose(delta, orphans))
        if delta.turn.compacted:
            self._compactions.append(
                PastCompaction(
                    turn=delta.turn.turn,
                    before=self._previous[1] if self._previous else None,
                    after=delta.turn.reported or delta.size,
                    dropped=_dropped_tokens(delta),
                    lost=tuple(sorted(lost, key=lambda loss: _rank(loss.directive))),
                )
            )
        self._previous = (delta.turn.turn, delta.turn.reported or delta.size)

    def history(self) -> DirectiveHistory:
        unseen = (pin for key, pin in self._pins.items() if key not in self._directives)
        never = [Directive(text=pin, kind=None, pinned=True) for pin in unseen]
        return DirectiveHistory(
            directives=tuple(sorted([*self._directives.values(), *never], key=_rank)),
            losses=self._losses,
            compactions=tuple(self._compactions),
        )

    def _gather(self, delta: TurnDelta, segment: Segment) -> None:
        lines: Sequence[int] = ()
        for text, line in self._directives_in(segment):
            key = key_of(text)
            self._holders[key] = segment
            if key in self._directives:
                continue
            if segment.kind in INSTRUCTION_KINDS:
                lines = lines or self._session.file_lines(delta.part(segment))
            self._directives[key] = Directive(
                text=" ".join(text.split()),
                kind=segment.lasting_kind,
                path=segment.path,
                line=lines[min(line, len(lines)) - 1] if lines and line else None,
                turn=delta.turn.turn,
                typed=segment.typed,
                pinned=key in self._pins,
                trigger=segment.trigger,
            )

    def _directives_in(self, segment: Segment) -> Iterator[tuple[str, int]]:
        if segment.typed or segment.kind in INSTRUCTION_KINDS:
            source = (segment.text, segment.typed)
            if source not in self._found:
                find = directives.in_chat if segment.typed else directives.in_file
                self._found[source] = find(segment.text)
            yield from ((sentence.text, sentence.line) for sentence in self._found[source])
        if waiting := [key for key in self._pins if key not in self._holders]:
            text = normalise(segment.text)
            for key in (key for key in waiting if key in text):
                lines = enumerate(segment.text.split("\n"), 1)
                yield self._pins[key], next((n for n, line in lines if key in normalise(line)), 0)

    def _lose(self, delta: TurnDelta, orphans: dict[str, Segment]) -> Iterator[Loss]:
        """Of the directives whose segment left, yield those that no other segment holds."""
        unheld = [key for key in orphans if key not in self._holders]
        texts = (
            [(segment, normalise(segment.text)) for segment in delta.segments()] if unheld else []
        )
        summaries = (segment.text for segment, _ in texts if segment.kind is Kind.SUMMARY)
        summary = [sentence.text for text in summaries for sentence in directives.sentences(text)]
        for key in unheld:
            if holder := next((segment for segment, text in texts if key in text), None):
                self._holders[key] = holder
                continue
            nearest = NearestSentences(self._directives[key].text)
            nearest.offer(summary if delta.turn.compacted else ())
            self._losses[key] = Loss(
                directive=self._directives[key],
                turn=delta.turn.turn,
                cause=cause_of_loss(
                    delta.turn, self._previous[0] if self._previous else None, [orphans[key]]
                ),
                nearest=next((" ".join(sentence.split()) for sentence in nearest.best(1)), None),
            )
            yield self._losses[key]


def _rank(directive: Directive) -> tuple[bool, bool]:
    return not directive.pinned, not directive.typed


def _dropped_tokens(delta: TurnDelta) -> dict[Kind, int]:
    again = {segment.id for segment in delta.added}
    left = dict.fromkeys(Kind, 0)
    for segment in delta.removed:
        if segment.id not in again:
            left[segment.lasting_kind] += delta.tokens(segment)
    return {kind: total for kind, total in left.items() if total}
