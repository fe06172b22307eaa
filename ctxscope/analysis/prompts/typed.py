"""This module lists the messages that the user typed on a branch, each once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ctxscope.analysis import directives
from ctxscope.analysis.directives import Sentence
from ctxscope.model.segment import Segment
from ctxscope.model.session import Session

OPENING = 200
"""An agent may cut a long message that it sends again, so a copy is known by its opening."""


@dataclass(frozen=True, eq=False)
class TypedPrompt:
    turn: int
    """This is the first turn after the user typed it."""
    segment: Segment

    @cached_property
    def text(self) -> str:
        return self.segment.typed_text

    @property
    def as_typed(self) -> str:
        """Return the text after the name of its slash command, if it has one."""
        return (
            f"/{self.segment.command} {self.text}".rstrip() if self.segment.command else self.text
        )

    @cached_property
    def sentences(self) -> tuple[str, ...]:
        return tuple(sentence.text for sentence in directives.sentences(self.text))

    @cached_property
    def declared_rules(self) -> list[Sentence]:
        return directives.declared_rules(self.text)

    @cached_property
    def likely_rules(self) -> list[Sentence]:
        return directives.likely_rules(self.text)


def typed_prompts(
    session: Session, segments: Iterable[tuple[int, Segment]]
) -> tuple[TypedPrompt, ...]:
    """List the messages, and the commands that ask for something without any text.

    Some agents send old messages again under new ids, so a repeat must be its turn's prompt.
    """
    prompts: list[TypedPrompt] = []
    first_turns: dict[str, int] = {}
    repeated_on = 0
    for turn, segment in segments:
        text = segment.typed_text
        if not text and not segment.command:
            continue
        opening = text[:OPENING]
        is_a_piece = len(opening) == OPENING and _is_a_piece(opening, prompts, turn, session)
        if is_a_piece or (text and first_turns.setdefault(opening, turn) < turn):
            is_sent = turn <= len(session.turns)
            if is_sent and (
                turn == repeated_on or text not in (session.activity(turn).prompt or "")
            ):
                continue
            repeated_on = turn
        prompts.append(TypedPrompt(turn, segment))
    return tuple(prompts)


def _is_a_piece(opening: str, prompts: Sequence[TypedPrompt], turn: int, session: Session) -> bool:
    """A compaction can keep the two ends of a long message as two texts."""
    is_compacted = turn <= len(session.turns) and session.turns[turn - 1].compacted
    return is_compacted and any(opening in prompt.text for prompt in prompts)
