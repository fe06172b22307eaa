"""The tabs share what the user has marked, and one pass over the branch."""

from collections.abc import Callable, Hashable, Sequence

from ctxscope.analysis.history import BranchHistory, Loss, follow_branch
from ctxscope.analysis.matching import key_of
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.worker import Urgency


class TabState:
    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self.pins: tuple[str, ...] = ()
        self.base: TurnSnapshot | None = None
        """A diff is against this, in place of the turn's parent."""
        self.traced = ""
        self.dropped: Sequence[Loss] = ()
        """The user typed these rules and a compaction dropped them, as far as is known yet."""
        self._watched: Hashable = None
        self._followed: tuple[Hashable, BranchHistory] | None = None

    def toggle_pin(self, sentence: str) -> None:
        others = tuple(pin for pin in self.pins if key_of(pin) != key_of(sentence))
        self.pins = others if others != self.pins else (*others, sentence)

    def history(self, session: Session, view: TurnSnapshot, pins: Sequence[str]) -> BranchHistory:
        """Only the worker may call this."""
        question = (view.session, view.document.turn, pins)
        if self._followed is None or self._followed[0] != question:
            self._followed = question, follow_branch(session, view.document.turn, pins)
        return self._followed[1]

    def watch(self, view: TurnSnapshot, changed: Callable[[], None]) -> None:
        """Fill `dropped` in spare time. It only changes at a compaction, so steps cost nothing."""
        turn = _last_compaction(view.session.turns, view.document.turn)
        if (view.session.ref, turn) == self._watched:
            return
        self._watched = (view.session.ref, turn)
        self.dropped = ()
        self.navigator.worker.abandon("dropped")
        changed()

        def keep(history: BranchHistory) -> None:
            losses = (loss for past in history.compactions for loss in past.lost)
            typed = {loss.directive.key: loss for loss in losses if loss.directive.typed}
            self.dropped = list(typed.values())
            changed()

        if turn:
            self.navigator.ask(
                "dropped",
                "",
                lambda session: follow_branch(session, turn),
                keep,
                urgency=Urgency.SPARE,
            )


def _last_compaction(turns: Sequence[Turn], turn: int | None) -> int | None:
    while turn and not turns[turn - 1].compacted:
        turn = turns[turn - 1].parent
    return turn
