"""This module follows a branch's rules and messages: where each was given, and when it left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import chain

from ctxscope.analysis import directives
from ctxscope.analysis.loss_cause import LossCause, cause_of_loss
from ctxscope.analysis.matching import key_of, normalise
from ctxscope.analysis.prompts.carry import is_carried_text
from ctxscope.analysis.prompts.states import (
    PromptStatus,
    PromptTracker,
    best_first,
    nearest_sentence,
    summary_sentences,
)
from ctxscope.analysis.prompts.typed import TypedPrompt, typed_prompts
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind
from ctxscope.model.segment import HookEvent, Segment
from ctxscope.model.session import Session, TurnDelta


class Certainty(StrEnum):
    """Certainty says why ctxscope takes a sentence for a rule."""

    DECLARED = "declared"
    """The user pinned it, or started its line with `rule:`."""
    LIKELY = "likely"
    """The user typed it in words that suggest a rule. This is only a hint."""
    FILE = "file"
    """It stands in an instruction file, or in what a hook gave at the start."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """A directive is a sentence that sets a standing rule. Reports call it a rule."""

    text: str
    certainty: Certainty
    kind: Kind | None
    """This is None for a pinned sentence that was never in the document."""
    path: str | None = None
    line: int | None = None
    turn: int | None = None
    typed: bool = False
    pinned: bool = False
    from_hook: bool = False
    trigger: str | None = None

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def is_own(self) -> bool:
        """Say whether it is the user's own word, with no file to come back from."""
        return self.certainty is not Certainty.FILE


@dataclass(frozen=True, slots=True, kw_only=True)
class Loss:
    """A loss is a directive's last word-for-word copy leaving the document."""

    directive: Directive
    turn: int
    cause: LossCause
    nearest: str | None
    """This is the summary's most similar sentence. A person must judge if it means the same."""
    has_summary: bool
    """The log holds the text of a summary that was written on this turn."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PastCompaction:
    turn: int
    """This is the first turn after the compaction."""
    before: int | None
    after: int
    dropped: dict[Kind, int]
    """These tokens were dropped, by kind."""
    dropped_files: dict[str, int]
    """These files were dropped and not sent again, each with its tokens. The largest is first."""
    lost: tuple[Loss, ...]
    dropped_prompts: tuple[PromptStatus, ...]
    """The agent lost some or all of these messages. The likeliest to matter is first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BranchHistory:
    directives: tuple[Directive, ...]
    """Declared ones come first, then likely ones, then those of files, each in the order given."""
    losses: dict[str, Loss]
    """This holds each directive's latest loss, by key. It may have come back since."""
    absent: frozenset[str]
    """The last turn holds no copy of the directives with these keys."""
    prompts: tuple[PromptStatus, ...]
    """The oldest comes first."""
    compactions: tuple[PastCompaction, ...]


def follow_branch(session: Session, turn: int, pins: Sequence[str] = ()) -> BranchHistory:
    """Pass once over the branch that leads to a turn."""
    typed = typed_prompts(session, session.segments(turn, only_typed=True))
    prompts = [prompt for prompt in typed if prompt.text]
    rules = _DirectiveTracker(session, prompts, pins)
    messages = PromptTracker(prompts)
    compactions = []
    previous_turn = previous_size = delta = None
    for delta in session.iter_deltas(session.branch(turn)):
        lost = rules.observe(delta, previous_turn)
        dropped_prompts = messages.observe(delta)
        if delta.turn.compacted:
            compactions.append(_compaction(delta, previous_size, lost, dropped_prompts))
        previous_turn, previous_size = delta.turn.turn, delta.turn.reported or delta.size
    return BranchHistory(
        directives=rules.directives(),
        losses=rules.losses,
        absent=rules.absent(delta) if delta else frozenset(),
        prompts=messages.statuses(session, delta) if delta else (),
        compactions=tuple(compactions),
    )


def beyond_rules(statuses: Sequence[PromptStatus], losses: Sequence[Loss]) -> list[PromptStatus]:
    """Rank the messages that lack more than one of these lost rules, without that rule."""
    rules = [loss.directive.key for loss in losses if loss.directive.is_own]

    def without_rules(status: PromptStatus) -> PromptStatus:
        missing = (s for s in status.missing if not _overlaps(key_of(s), rules))
        return replace(status, missing=tuple(missing))

    others = ((status, without_rules(status)) for status in statuses)
    return best_first(rest for status, rest in others if rest.missing or not status.missing)


def _overlaps(sentence: str, rules: Sequence[str]) -> bool:
    return any(rule in sentence or sentence in rule for rule in rules)


def _compaction(
    delta: TurnDelta, before: int | None, lost: Sequence[Loss], prompts: Sequence[PromptStatus]
) -> PastCompaction:
    again = {segment.id for segment in delta.added}
    files_again = {segment.path for segment in delta.added if segment.kind is Kind.FILES}
    kinds = dict.fromkeys(Kind, 0)
    files: dict[str, int] = {}
    for segment in (segment for segment in delta.removed if segment.id not in again):
        kinds[segment.lasting_kind] += delta.tokens(segment)
        if segment.kind is Kind.FILES and segment.path and segment.path not in files_again:
            files[segment.path] = files.get(segment.path, 0) + delta.tokens(segment)
    return PastCompaction(
        turn=delta.turn.turn,
        before=before,
        after=delta.turn.reported or delta.size,
        dropped={kind: tokens for kind, tokens in kinds.items() if tokens},
        dropped_files=dict(sorted(files.items(), key=lambda file: -file[1])),
        lost=tuple(sorted(lost, key=lambda loss: _rank(loss.directive))),
        dropped_prompts=tuple(beyond_rules(prompts, lost)),
    )


class _DirectiveTracker:
    def __init__(
        self, session: Session, prompts: Sequence[TypedPrompt], pins: Sequence[str]
    ) -> None:
        self._session = session
        self._prompts: dict[int, list[TypedPrompt]] = {}
        for prompt in prompts:
            self._prompts.setdefault(prompt.turn, []).append(prompt)
        self._pins = {key_of(pin): pin for pin in pins if key_of(pin)}
        self._directives: dict[str, Directive] = {}
        self._holders: dict[str, Segment] = {}
        """For each directive, this names one segment that holds it now."""
        self._file_rules: dict[str, list[directives.Sentence]] = {}
        self.losses: dict[str, Loss] = {}

    def observe(self, delta: TurnDelta, previous_turn: int | None) -> list[Loss]:
        removed = set(map(id, delta.removed))
        orphans = {k: s for k, s in self._holders.items() if id(s) in removed} if removed else {}
        for key in orphans:
            del self._holders[key]
        for prompt in self._prompts.get(delta.turn.turn, ()):
            # A compaction can take a message before any request has carried it.
            orphans |= dict.fromkeys(self._gather_typed(prompt), prompt.segment)
        for segment in delta.added:
            self._gather(delta, segment)
        return list(self._lose(delta, orphans, previous_turn))

    def directives(self) -> tuple[Directive, ...]:
        never = (
            Directive(text=pin, certainty=Certainty.DECLARED, kind=None, pinned=True)
            for key, pin in self._pins.items()
            if key not in self._directives
        )
        return tuple(sorted([*self._directives.values(), *never], key=_rank))

    def absent(self, last: TurnDelta) -> frozenset[str]:
        unheld = self._directives.keys() - self._holders.keys()
        text = "\n".join(normalise(segment.text) for segment in last.segments()) if unheld else ""
        return frozenset(key for key in unheld if key not in text)

    def _gather_typed(self, prompt: TypedPrompt) -> Iterator[str]:
        found = [(rule, Certainty.DECLARED) for rule in prompt.declared_rules]
        found += ((rule, Certainty.LIKELY) for rule in prompt.likely_rules)
        for rule, certainty in found:
            key = key_of(rule.text)
            known = self._directives.get(key)
            if not known:
                self._add(rule.text, certainty, prompt.segment, prompt.turn, None)
            elif certainty is Certainty.DECLARED:
                self._directives[key] = replace(known, certainty=certainty)
            yield key

    def _gather(self, delta: TurnDelta, segment: Segment) -> None:
        lines: Sequence[int] = ()
        for text, line in self._directives_in(segment):
            self._holders[key_of(text)] = segment
            if key_of(text) not in self._directives:
                if segment.kind in INSTRUCTION_KINDS:
                    lines = lines or self._session.file_lines(delta.part(segment))
                saved_line = lines[min(line, len(lines)) - 1] if lines and line else None
                self._add(text, Certainty.FILE, segment, delta.turn.turn, saved_line)

    def _add(
        self, text: str, certainty: Certainty, segment: Segment, turn: int, line: int | None
    ) -> None:
        is_pinned = key_of(text) in self._pins
        self._directives[key_of(text)] = Directive(
            text=" ".join(text.split()),
            certainty=Certainty.DECLARED if is_pinned else certainty,
            kind=segment.lasting_kind,
            path=segment.path,
            line=line,
            turn=turn,
            typed=segment.typed,
            pinned=is_pinned,
            from_hook=segment.hook is not None,
            trigger=segment.trigger,
        )

    def _directives_in(self, segment: Segment) -> Iterator[tuple[str, int]]:
        is_from_a_hook = segment.hook is HookEvent.SESSION_START and not is_carried_text(segment)
        if segment.kind in INSTRUCTION_KINDS or is_from_a_hook:
            if segment.text not in self._file_rules:
                self._file_rules[segment.text] = directives.in_file(segment.text)
            yield from ((rule.text, rule.line) for rule in self._file_rules[segment.text])
        if waiting := [key for key in self._pins if key not in self._holders]:
            text = normalise(segment.text)
            for key in (key for key in waiting if key in text):
                lines = enumerate(segment.text.split("\n"), 1)
                yield self._pins[key], next((n for n, line in lines if key in normalise(line)), 0)

    def _lose(
        self, delta: TurnDelta, orphans: dict[str, Segment], previous_turn: int | None
    ) -> Iterator[Loss]:
        """Of the directives whose segment left, yield those that no other segment holds."""
        unheld = [key for key in orphans if key not in self._holders]
        if not unheld:
            return
        summary = summary_sentences(delta) if delta.turn.compacted else ()
        texts = cache(normalise)
        for key in unheld:
            likeliest_first = chain(delta.added, delta.segments())
            if holder := next((s for s in likeliest_first if key in texts(s.text)), None):
                self._holders[key] = holder
                continue
            self.losses[key] = Loss(
                directive=self._directives[key],
                turn=delta.turn.turn,
                cause=cause_of_loss(delta.turn, previous_turn, [orphans[key]]),
                nearest=nearest_sentence(self._directives[key].text, summary),
                has_summary=bool(summary),
            )
            yield self.losses[key]


def _rank(directive: Directive) -> tuple[bool, int]:
    return not directive.pinned, list(Certainty).index(directive.certainty)
