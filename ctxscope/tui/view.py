"""What the worker hands to the screens: frozen copies that are safe on any thread."""

from dataclasses import dataclass

from ctxscope.model.document import Document
from ctxscope.model.session import Session, Subagent
from ctxscope.model.turn import Activity, Turn


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SessionView:
    ref: str
    title: str
    turns: tuple[Turn, ...]
    subagents: tuple[Subagent, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class TurnView:
    session: SessionView
    document: Document
    activity: Activity

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.session.warnings + self.document.warnings))


def view_session(session: Session) -> SessionView:
    return SessionView(
        ref=session.ref,
        title=session.title,
        turns=tuple(session.turns),
        subagents=tuple(session.subagents),
        warnings=tuple(session.warnings),
    )


def view_turn(session: Session, overview: SessionView, turn: int) -> TurnView:
    return TurnView(
        session=overview, document=session.document(turn), activity=session.activity(turn)
    )
