"""The worker hands these frozen copies to the screens. They are safe on any thread."""

from dataclasses import dataclass

from ctxscope.model.document import Document
from ctxscope.model.session import Bill, Session
from ctxscope.model.turn import Activity, Turn
from ctxscope.tui.read_preview import ReadCost, ReadPreview


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SessionSnapshot:
    ref: str
    agent: str
    is_repo_view: bool
    title: str
    turns: tuple[Turn, ...]
    bill: Bill
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class TurnSnapshot:
    session: SessionSnapshot
    document: Document
    activity: Activity
    cost: ReadCost | None = None
    """This is the cost of the file that the user has touched, in a repo view."""

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.session.warnings + self.document.warnings))


def snapshot_session(session: Session) -> SessionSnapshot:
    return SessionSnapshot(
        ref=session.ref,
        agent=session.agent,
        is_repo_view=session.is_repo_view,
        title=session.title,
        turns=tuple(session.turns),
        bill=session.bill,
        warnings=tuple(session.warnings),
    )


def snapshot_turn(
    session: Session, session_snapshot: SessionSnapshot, turn: int, preview_read: ReadPreview | None
) -> TurnSnapshot:
    document = session.document(turn)
    return TurnSnapshot(
        session=session_snapshot,
        document=document,
        activity=session.activity(turn),
        cost=preview_read.cost(document) if preview_read else None,
    )
