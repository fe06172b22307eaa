"""What the worker hands to the screens: frozen copies that are safe on any thread."""

from dataclasses import dataclass

from ctxscope.assembly.repo_view import RepoView
from ctxscope.model.document import Document
from ctxscope.model.session import Session, Subagent
from ctxscope.model.turn import Activity, Turn
from ctxscope.tui.touch import Cost, Touch


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SessionView:
    ref: str
    agent: str
    is_repo_view: bool
    title: str
    turns: tuple[Turn, ...]
    subagents: tuple[Subagent, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class TurnView:
    session: SessionView
    document: Document
    activity: Activity
    cost: Cost | None = None
    """Of the file that the user has touched, in a repo view."""

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.session.warnings + self.document.warnings))


def view_session(session: Session) -> SessionView:
    return SessionView(
        ref=session.ref,
        agent=session.agent,
        is_repo_view=isinstance(session, RepoView),
        title=session.title,
        turns=tuple(session.turns),
        subagents=tuple(session.subagents),
        warnings=tuple(session.warnings),
    )


def view_turn(session: Session, overview: SessionView, turn: int, touch: Touch | None) -> TurnView:
    document = session.document(turn)
    return TurnView(
        session=overview,
        document=document,
        activity=session.activity(turn),
        cost=touch.cost(document) if touch else None,
    )
