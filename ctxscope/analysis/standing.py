"""The directives of a branch: where each was given, and when any left the document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ctxscope.analysis import directives
from ctxscope.analysis.matching import Nearest, key_of, plain
from ctxscope.model.segment import Segment
from ctxscope.model.session import Moment, Session
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Kind

COMPACTION = "compaction"
"""As the cause of a loss."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """A sentence that sets a standing rule, and where it first came from."""

    text: str
    kind: Kind | None
    """None for a pinned sentence that was never in the document."""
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
        """Whether it is the user's own word, with no file to come back from."""
        return self.typed or self.pinned


@dataclass(frozen=True, slots=True, kw_only=True)
class Loss:
    """A directive's last word-for-word copy leaving the document."""

    directive: Directive
    turn: int
    cause: str
    nearest: str | None
    """The summary's most similar sentence. Whether it means the same is for a person to judge."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PastCompaction:
    turn: int
    """The first turn after it."""
    before: int | None
    after: int
    left: dict[Kind, int]
    """The tokens that left, by kind."""
    lost: tuple[Loss, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    directives: tuple[Directive, ...]
    """Pinned, then typed, then those of files; each group in the order given."""
    losses: dict[str, Loss]
    """Each directive's latest loss, by key. It may have come back since."""
    compactions: tuple[PastCompaction, ...]


def follow(session: Session, turn: int, pins: Sequence[str] = ()) -> Standing:
    """One pass over the branch that leads to a turn."""
    follower = _Follower(session, pins)
    for moment in session.moments(session.branch(turn)):
        follower.see(moment)
    return follower.standing()


def cause_of_loss(moment: Moment, previous: int | None, lost: Iterable[Segment]) -> str:
    if moment.turn.compacted:
        return COMPACTION
    if moment.turn.parent != previous:
        return (
            f"rewind to turn {moment.turn.parent}" if moment.turn.parent else "rewind to the start"
        )
    if any(segment.kind in (Kind.FILES, Kind.TOOL_OUTPUT) for segment in lost):
        return "cleared result"
    return "the agent rewrote the history"


class _Follower:
    def __init__(self, session: Session, pins: Sequence[str]) -> None:
        self._session = session
        self._pins = {key_of(pin): pin for pin in pins if key_of(pin)}
        self._directives: dict[str, Directive] = {}
        self._holders: dict[str, Segment] = {}
        """One segment that holds each directive now."""
        self._found: dict[tuple[str, bool], list[directives.Sentence]] = {}
        self._losses: dict[str, Loss] = {}
        self._compactions: list[PastCompaction] = []
        self._tokens: dict[int, int] = {}
        self._previous: tuple[int, int] | None = None

    def see(self, moment: Moment) -> None:
        removed = {id(segment): self._tokens.pop(id(segment)) for segment in moment.removed}
        for segment in moment.added:
            self._tokens[id(segment)] = moment.tokens(segment)
        orphans = {k: s for k, s in self._holders.items() if id(s) in removed} if removed else {}
        for key in orphans:
            del self._holders[key]
        for segment in moment.added:
            self._gather(moment, segment)
        lost = tuple(self._lose(moment, orphans))
        if moment.turn.compacted:
            self._compactions.append(
                PastCompaction(
                    turn=moment.turn.turn,
                    before=self._previous[1] if self._previous else None,
                    after=moment.turn.reported or moment.size,
                    left=_left(moment, removed),
                    lost=tuple(sorted(lost, key=lambda loss: _rank(loss.directive))),
                )
            )
        self._previous = (moment.turn.turn, moment.turn.reported or moment.size)

    def standing(self) -> Standing:
        unseen = (pin for key, pin in self._pins.items() if key not in self._directives)
        never = [Directive(text=pin, kind=None, pinned=True) for pin in unseen]
        return Standing(
            directives=tuple(sorted([*self._directives.values(), *never], key=_rank)),
            losses=self._losses,
            compactions=tuple(self._compactions),
        )

    def _gather(self, moment: Moment, segment: Segment) -> None:
        lines: Sequence[int] = ()
        for text, line in self._directives_in(segment):
            key = key_of(text)
            self._holders[key] = segment
            if key in self._directives:
                continue
            if segment.kind in INSTRUCTION_KINDS:
                lines = lines or self._session.file_lines(moment.part(segment))
            self._directives[key] = Directive(
                text=" ".join(text.split()),
                kind=_lasting_kind(segment),
                path=segment.path,
                line=lines[min(line, len(lines)) - 1] if lines and line else None,
                turn=moment.turn.turn,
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
            text = plain(segment.text)
            for key in (key for key in waiting if key in text):
                lines = enumerate(segment.text.split("\n"), 1)
                yield self._pins[key], next((n for n, line in lines if key in plain(line)), 0)

    def _lose(self, moment: Moment, orphans: dict[str, Segment]) -> Iterator[Loss]:
        """Of the directives whose segment left, those that no other segment holds."""
        unheld = [key for key in orphans if key not in self._holders]
        texts = [(segment, plain(segment.text)) for segment in moment.segments()] if unheld else []
        summaries = (segment.text for segment, _ in texts if segment.kind is Kind.SUMMARY)
        summary = [each.text for text in summaries for each in directives.sentences(text)]
        for key in unheld:
            if holder := next((segment for segment, text in texts if key in text), None):
                self._holders[key] = holder
                continue
            nearest = Nearest(self._directives[key].text)
            nearest.offer(summary if moment.turn.compacted else ())
            self._losses[key] = Loss(
                directive=self._directives[key],
                turn=moment.turn.turn,
                cause=cause_of_loss(
                    moment, self._previous[0] if self._previous else None, [orphans[key]]
                ),
                nearest=next((" ".join(each.split()) for each in nearest.best(1)), None),
            )
            yield self._losses[key]


def _lasting_kind(segment: Segment) -> Kind:
    return Kind.HISTORY if segment.kind is Kind.PROMPT else segment.kind


def _rank(directive: Directive) -> tuple[bool, bool]:
    return not directive.pinned, not directive.typed


def _left(moment: Moment, tokens: dict[int, int]) -> dict[Kind, int]:
    again = {segment.id for segment in moment.added}
    left = dict.fromkeys(Kind, 0)
    for segment in moment.removed:
        if segment.id not in again:
            left[_lasting_kind(segment)] += tokens[id(segment)]
    return {kind: total for kind, total in left.items() if total}
