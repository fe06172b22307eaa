"""This module says how much of each typed message a document still holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain

from ctxscope.analysis import directives
from ctxscope.analysis.matching import NearestSentences, PartSearch, key_of, normalise
from ctxscope.analysis.prompts.typed import OPENING, TypedPrompt
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.model.session import Session, TurnDelta

_SHORTEST_DISTINCT = 20
"""Fewer bytes than this, such as "go on", turn up in a summary by chance."""


class PromptState(StrEnum):
    PRESENT = "present"
    """The message itself is there."""
    QUOTED = "quoted"
    """All of it is in a summary or a hook's text."""
    PARTLY = "partly"
    """Some of its sentences are."""
    GONE = "gone"


@dataclass(frozen=True)
class PromptStatus:
    prompt: TypedPrompt
    state: PromptState = PromptState.PRESENT
    left_at: int | None = None
    """The message itself left on this turn or, if it is gone, the last of its words did."""
    tokens_since: int | None = None
    """This many tokens follow the message, or its quotation."""
    missing: tuple[str, ...] = ()
    """No copy of these sentences is left."""
    summary: tuple[str, ...] = ()
    """These are the sentences of the summary that first left something out."""

    @property
    def is_whole(self) -> bool:
        return self.state in (PromptState.PRESENT, PromptState.QUOTED)

    @cached_property
    def candidate(self) -> str | None:
        """Return a sentence that has some cue of a rule: a missing one, if any is missing."""
        found = (sentence.text for sentence in directives.candidates(self.prompt.text))
        return next((text for text in found if self.is_whole or text in self.missing), None)

    @cached_property
    def excerpt(self) -> str:
        """Return the words that best show what the agent lacks."""
        if 0 < len(self.missing) < len(self.prompt.sentences):
            return self.candidate or " ".join(self.missing)
        return self.candidate or self.prompt.as_typed

    @property
    def remaining(self) -> str:
        """Return the words that the agent still has."""
        held = (sentence for sentence in self.prompt.sentences if sentence not in self.missing)
        return " ".join(held) if self.missing else self.prompt.as_typed

    @cached_property
    def nearest(self) -> str | None:
        """Return the summary's most similar sentence. A person must judge if it means the same."""
        return (
            nearest_sentence(self.excerpt[:300], self.summary)
            if _is_distinct(self.excerpt)
            else None
        )


def nearest_sentence(wanted: str, summary: Iterable[str]) -> str | None:
    nearest = NearestSentences(wanted)
    nearest.offer(summary)
    return next((" ".join(sentence.split()) for sentence in nearest.best(1)), None)


def best_first(statuses: Iterable[PromptStatus]) -> list[PromptStatus]:
    """Rank by how much a message is likely to matter still. Replies such as "yes" come last."""

    def rank(status: PromptStatus) -> tuple[bool, bool, bool, int]:
        text = status.excerpt
        is_aside = text.endswith("?") or len(text) > directives.LONGEST_TYPED
        return not status.candidate, not _is_distinct(text), is_aside, -status.prompt.turn

    return sorted(statuses, key=rank)


def summary_sentences(delta: TurnDelta) -> tuple[str, ...]:
    summaries = (s.text for s in delta.segments() if s.kind is Kind.SUMMARY)
    return tuple(dict.fromkeys(chain.from_iterable(map(_sentences, summaries))))


@lru_cache(1)
def _sentences(summary: str) -> list[str]:
    """The rules and then the messages are held against the same summary."""
    return [sentence.text for sentence in directives.sentences(summary)]


class PromptTracker:
    """This follows a branch's messages through its turns. It works only where some text left."""

    def __init__(self, prompts: Sequence[TypedPrompt]) -> None:
        self._statuses = [PromptStatus(prompt) for prompt in prompts]
        self._first_left: dict[TypedPrompt, int] = {}

    def observe(self, delta: TurnDelta) -> list[PromptStatus]:
        """Return the messages of which the agent has less on this turn, and no longer all."""
        left = {segment.text for segment in delta.removed if _may_hold_a_prompt(segment)}
        if not delta.turn.compacted and left <= {segment.text for segment in delta.added}:
            return []
        before = list(self._statuses)
        self._update(delta, _Holdings(delta), rechecks_the_gone=False)
        return [
            new
            for old, new in zip(before, self._statuses, strict=True)
            if not new.is_whole and (old.is_whole or len(new.missing) > len(old.missing))
        ]

    def statuses(self, session: Session, last: TurnDelta) -> tuple[PromptStatus, ...]:
        """Say where each message stands on the last turn that was observed."""
        holdings = _Holdings(last)
        copies = self._update(last, holdings, rechecks_the_gone=True)
        quotations = PartSearch([last.part(segment) for segment in holdings.quoting])
        count = session.counter(last.turn.turn)

        def tokens_since(status: PromptStatus) -> int | None:
            if status.state is PromptState.QUOTED:
                keys = (key_of(status.prompt.text), *map(key_of, status.prompt.sentences[-1:]))
                found = (quotations.copies(key, count, last.size) for key in keys)
                return next((places[-1].since for places in found if places), None)
            if segment := copies.get(status.prompt):
                part = last.part(segment)
                return max(last.size - part.start - part.tokens, 0)
            return 0 if status.state is PromptState.PRESENT else None

        return tuple(replace(s, tokens_since=tokens_since(s)) for s in self._statuses)

    def _update(
        self, delta: TurnDelta, holdings: "_Holdings", *, rechecks_the_gone: bool
    ) -> dict[TypedPrompt, Segment]:
        """Return the segment of each message that is there itself."""
        turn = delta.turn.turn
        typed = [(at, s) for at, s in enumerate(self._statuses) if s.prompt.turn <= turn]
        copies = holdings.take([status.prompt for _, status in typed])
        for at, status in typed:
            if status.prompt in copies:
                self._statuses[at] = PromptStatus(status.prompt)
            elif status.state is not PromptState.GONE or rechecks_the_gone or holdings.has_a_hook:
                self._statuses[at] = self._after_leaving(status, holdings, turn)
        return copies

    def _after_leaving(self, old: PromptStatus, holdings: "_Holdings", turn: int) -> PromptStatus:
        prompt = old.prompt
        left_at = self._first_left.setdefault(prompt, turn)
        if holdings.quotes(prompt.text):
            return PromptStatus(prompt, PromptState.QUOTED, left_at)
        sentences = prompt.sentences
        missing = tuple(sentence for sentence in sentences if not holdings.quotes(sentence))
        if sentences and not missing and "```" not in prompt.text:
            return PromptStatus(prompt, PromptState.QUOTED, left_at)
        summary = holdings.summary if old.is_whole else old.summary
        if any(map(_is_distinct, set(sentences) - set(missing))) or holdings.has_a_piece(prompt):
            return PromptStatus(prompt, PromptState.PARTLY, left_at, None, missing, summary)
        if old.state is PromptState.GONE:
            return old
        return PromptStatus(prompt, PromptState.GONE, turn, None, sentences, summary)


class _Holdings:
    """These are one turn's typed messages, and the texts that may quote others."""

    def __init__(self, delta: TurnDelta) -> None:
        self._delta = delta
        held = [segment for segment in delta.segments() if _may_hold_a_prompt(segment)]
        self.quoting = [segment for segment in held if not segment.typed]
        self.has_a_hook = any(segment.hook for segment in self.quoting)
        self._typed: dict[str, list[Segment]] = {}
        for segment in (segment for segment in held if segment.typed):
            self._typed.setdefault(segment.typed_text, []).append(segment)

    def take(self, prompts: Sequence[TypedPrompt]) -> dict[TypedPrompt, Segment]:
        """Pair messages with segments. Of two with the same words, the older one leaves first."""
        return {
            prompt: self._typed[prompt.text].pop()
            for prompt in reversed(prompts)
            if self._typed.get(prompt.text)
        }

    def has_a_piece(self, prompt: TypedPrompt) -> bool:
        return any(piece.typed_text[:OPENING] in prompt.text for piece in self._pieces)

    def quotes(self, text: str) -> bool:
        key = key_of(text)
        if not key or key not in self._text:
            return False
        if not any(map(str.isalpha, key)):  # A summary numbers its lists.
            return _is_distinct(key) or f"'{key}'" in self._text
        set_apart = rf"(?:^|[^\w\s]) ?{re.escape(key)} ?(?:$|[^\w\s])"
        return _is_distinct(key) or bool(re.search(set_apart, self._lines, re.MULTILINE))

    @cached_property
    def summary(self) -> tuple[str, ...]:
        return summary_sentences(self._delta)

    @cached_property
    def _pieces(self) -> list[Segment]:
        """A typed segment that `take` left over is a copy that the agent cut short."""
        return [segment for segments in self._typed.values() for segment in segments]

    @cached_property
    def _texts(self) -> list[str]:
        return [segment.text for segment in (*self.quoting, *self._pieces)]

    @cached_property
    def _text(self) -> str:
        return "\n".join(map(normalise, self._texts))

    @cached_property
    def _lines(self) -> str:
        return "\n".join(normalise(line) for text in self._texts for line in text.split("\n"))


def _may_hold_a_prompt(segment: Segment) -> bool:
    return segment.typed or segment.kind is Kind.SUMMARY or segment.hook is not None


def _is_distinct(text: str) -> bool:
    return len(text[:_SHORTEST_DISTINCT].encode()) >= _SHORTEST_DISTINCT
