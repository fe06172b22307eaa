"""A compaction counts as soon as it is logged, though no request has carried its summary yet.

This module presents what the agent will start from as one more turn, so that every analysis sees
what the compaction dropped.
"""

from collections.abc import Sequence
from functools import cached_property

from ctxscope.agents.base import AutomaticCompaction, Log, SessionInfo
from ctxscope.model.compaction import CompactionPlan, Fate
from ctxscope.model.document import Part, UnseenPiece, Window, segment_id
from ctxscope.model.enums import Fidelity, Missing
from ctxscope.model.lazy import LazyList
from ctxscope.model.segment import Message, Segment, Step
from ctxscope.model.turn import Activity, Turn, TurnRow, turn_rows
from ctxscope.model.usage import Usage
from ctxscope.wire.json_values import Json


class LogWithPendingTurn(Log):
    """The added turn has the last turn's model, window and head, and no usage."""

    def __init__(self, log: Log, plan: CompactionPlan) -> None:
        """`plan` is what the agent's policy does to the last turn."""
        self._log = log
        self._plan = plan
        self._last = last = len(log.turns)
        self.paths = log.paths
        self.may_outgrow_threshold = log.may_outgrow_threshold
        pending = Turn(turn=last + 1, parent=last, model=log.turns[-1].model, compacted=True)
        rows: list[TurnRow | Turn] = [*turn_rows(log.turns), pending]
        self.turns = LazyList(
            rows, lambda row: pending if row is pending else log.turns[row.turn - 1]
        )

    def step(self, turn: int) -> Step:
        return self._log.step(turn) if turn <= self._last else self._pending_step

    @cached_property
    def _pending_step(self) -> Step:
        """An agent may log the files that it sends again only with its next request."""
        logged = tuple(self._log.messages_after_compaction())
        segments = [segment for message in logged for segment in message.segments]
        present = {key for segment in segments for key in (segment.id, segment.text)}
        reloaded = (fate.part for fate in self._plan.part_fates if fate.fate is Fate.RELOADED)
        awaited = tuple(
            _segment_of(part) for part in reloaded if not {segment_id(part), part.text} & present
        )
        first = (Message(role="user", segments=awaited),) if awaited else ()
        return Step(head=self._log.step(self._last).head, dropped=None, messages=first + logged)

    def activity(self, turn: int) -> Activity:
        if turn <= self._last:
            return self._log.activity(turn)
        return Activity(None, text="(compacted, and not sent yet)")

    def usage(self, turn: int) -> Sequence[Usage]:
        return self._log.usage(turn) if turn <= self._last else ()

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        return self._log.reply_and_results(turn) if turn <= self._last else ()

    def unsent_messages(self, turn: int) -> Sequence[Message]:
        return self._log.unsent_messages(turn) if turn <= self._last else ()

    def fidelity(self, turn: int) -> Fidelity:
        return self._log.fidelity(turn) if turn <= self._last else Fidelity.PARTIAL

    def missing(self, turn: int) -> Sequence[Missing]:
        missing = self._log.missing(self._sent(turn))
        return missing if turn <= self._last else (*missing, Missing.NEXT_REQUEST)

    def info(self) -> SessionInfo:
        return self._log.info()

    def request(self, turn: int) -> Json:
        return self._log.request(self._sent(turn))

    def client_version(self, turn: int) -> str | None:
        return self._log.client_version(self._sent(turn))

    def unseen_head(self, turn: int) -> Sequence[UnseenPiece]:
        return self._log.unseen_head(self._sent(turn))

    def window(self, turn: int, model: str) -> Window:
        return self._log.window(self._sent(turn), model)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return self._log.threshold(self._sent(turn), model, window)

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        return self._log.automatic_compactions()

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        return self._log.compaction_plan(self._sent(turn), parts, reply_and_results)

    def _sent(self, turn: int) -> int:
        return min(turn, self._last)


def _segment_of(part: Part) -> Segment:
    return Segment(
        id=segment_id(part),
        kind=part.kind,
        label=part.label,
        origin=part.origin,
        text=part.text,
        path=part.path,
        trigger=part.trigger,
        file_text=part.file_text,
    )
