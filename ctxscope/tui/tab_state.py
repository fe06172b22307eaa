"""The tabs share what the user has marked, one pass over the branch, and the bill."""

from collections.abc import Callable, Hashable, Sequence

from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.history import BranchHistory, follow_branch
from ctxscope.analysis.matching import key_of
from ctxscope.assembly.attributions import bill_of_session
from ctxscope.assembly.open import OpenedSession
from ctxscope.model.session import Session
from ctxscope.model.turn import Turn
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.snapshots import SessionSnapshot, TurnSnapshot
from ctxscope.tui.worker import Urgency

_GROWTH_BEFORE_A_NEW_BILL = 1.1


class TabState:
    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self.pins: tuple[str, ...] = ()
        self.base: TurnSnapshot | None = None
        """A diff is against this, in place of the turn's parent."""
        self.traced = ""
        self.compactions = 0
        """This many came before the chosen turn."""
        self.since_compaction: BranchHistory | None = None
        """This is the branch up to the last of them, once it has been followed."""
        self.bill: ItemisedBill | None = None
        """This may lag a little behind a live session."""
        self._watched: Hashable = None
        self._billed: SessionSnapshot | None = None
        self._followed: tuple[Hashable, BranchHistory] | None = None
        self._last_bill: tuple[SessionSnapshot, ItemisedBill] | None = None

    def toggle_pin(self, sentence: str) -> None:
        others = tuple(pin for pin in self.pins if key_of(pin) != key_of(sentence))
        self.pins = others if others != self.pins else (*others, sentence)

    def history(self, session: Session, view: TurnSnapshot, pins: Sequence[str]) -> BranchHistory:
        """Only the worker may call this."""
        question = (view.session, view.document.turn, pins)
        if self._followed is None or self._followed[0] != question:
            self._followed = question, follow_branch(session, view.document.turn, pins)
        return self._followed[1]

    def bill_of(self, snapshot: SessionSnapshot) -> ItemisedBill:
        """Only the worker may call this."""
        if self._last_bill is None or self._last_bill[0] is not snapshot:
            whole = OpenedSession(self.navigator.opened.session)
            bill, _ = bill_of_session(whole, self.navigator.options, is_watched=True)
            self._last_bill = snapshot, bill
        return self._last_bill[1]

    def watch(self, view: TurnSnapshot, changed: Callable[[], None]) -> None:
        """Work out the answers of the first screen in spare time. A step seldom changes them."""
        if not view.session.is_repo_view:
            self._watch_losses(view, changed)
            self._watch_bill(view.session, changed)

    def _watch_losses(self, view: TurnSnapshot, changed: Callable[[], None]) -> None:
        compactions = _compactions(view.session.turns, view.document.turn)
        if (view.session.ref, *compactions[:1]) == self._watched:
            return
        self._watched = (view.session.ref, *compactions[:1])
        self.compactions, self.since_compaction = len(compactions), None
        self.navigator.worker.abandon("dropped")

        def keep(history: BranchHistory) -> None:
            self.since_compaction = history
            changed()

        if compactions:
            self.navigator.ask(
                "dropped",
                "",
                lambda session: follow_branch(session, compactions[0]),
                keep,
                urgency=Urgency.SPARE,
            )

    def _watch_bill(self, snapshot: SessionSnapshot, changed: Callable[[], None]) -> None:
        billed = self._billed
        if not billed or billed.ref != snapshot.ref:
            self.bill = None
        elif len(snapshot.turns) <= len(billed.turns) * _GROWTH_BEFORE_A_NEW_BILL:
            return
        self._billed = snapshot

        def keep(bill: ItemisedBill) -> None:
            self.bill = bill
            changed()

        self.navigator.worker.abandon("bill")
        self.navigator.ask(
            "bill", "", lambda _: self.bill_of(snapshot), keep, urgency=Urgency.SPARE
        )


def _compactions(turns: Sequence[Turn], turn: int | None) -> list[int]:
    """List those on the way to a turn, the latest first."""
    found = []
    while turn:
        found += [turn] if turns[turn - 1].compacted else []
        turn = turns[turn - 1].parent
    return found
