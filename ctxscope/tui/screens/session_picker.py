"""This dialog opens a repo view, a subagent, or a session of this project or of any other."""

from datetime import datetime
from enum import Enum
from pathlib import Path, PurePath
from typing import NamedTuple

from rich.text import Text
from textual.binding import Binding

from ctxscope.agents import registry
from ctxscope.assembly.list_sessions import list_sessions
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import SessionSummary, Subagent
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.shorten import shorten
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.pager import fold
from ctxscope.tui.screens.picker import Picker
from ctxscope.tui.widgets.canvas import spread


class Scope(Enum):
    PROJECT = "This project"
    EVERYWHERE = "All projects"
    SUBAGENTS = "Subagents"


class SessionChoice(NamedTuple):
    ref: str | None
    """This is None for the way back to the parent session."""
    title: str
    place: str = ""
    when: str = ""
    size: str = ""
    agent: str = ""
    is_repo_view: bool = False


_BEFORE_REPO_VIEWS = 8
_SIZE_WIDTH = 32
_NARROWEST_WITH_SIZES = 90
_AGENT_WIDTH = max(len(agent.name) for agent in registry.AGENTS)
_NOTHING = {
    Scope.PROJECT: "This project has no sessions. Press tab for all projects.",
    Scope.EVERYWHERE: "No sessions were found.",
    Scope.SUBAGENTS: "This session started no subagents.",
}


class SessionPicker(Picker[SessionChoice]):
    BINDINGS = [Binding("tab", "scope(1)"), Binding("shift+tab", "scope(-1)")]  # noqa: RUF012

    def __init__(self, navigator: Navigator, scope: Scope) -> None:
        super().__init__("", "Words from a title, agent, folder, branch or id")
        self._navigator = navigator
        self._scope = scope
        subagents = navigator.session_snapshot.bill.subagents if navigator.session_snapshot else ()
        back = [SessionChoice(None, "← Back to the parent session")] if navigator.has_parent else []
        self._entries = {Scope.SUBAGENTS: back + list(map(_subagent_entry, subagents))}

    def on_mount(self) -> None:
        self.action_scope(0)
        self.set_interval(0.1, self._show_progress)

    def on_unmount(self) -> None:
        self._navigator.worker.abandon("sessions")

    def action_scope(self, step: int) -> None:
        scopes = list(Scope)
        self._scope = scopes[(scopes.index(self._scope) + step) % len(scopes)]
        self.frame.border_title = Text("  ").join(
            Text(f"[{s.value}]", self.palette.accent)
            if s is self._scope
            else Text(s.value, self.palette.muted)
            for s in scopes
        )
        self._navigator.worker.abandon("sessions")
        if self._scope not in self._entries:
            self._list(self._scope)
        self.relist()

    def _list(self, scope: Scope) -> None:
        directory = Path.cwd() if scope is Scope.PROJECT else None

        def keep(listing: tuple[list[SessionSummary], list[str]]) -> None:
            summaries, warnings = listing
            sessions = [_entry(summary, scope) for summary in summaries]
            self._entries[scope] = self._with_repo_views(sessions) if directory else sessions
            self.relist()
            if warnings:
                title = numbers.plural(len(warnings), "warning")
                self.notify(one_line(warnings[0]), title=title, severity="warning", markup=False)

        def fail(error: CtxscopeError) -> None:
            keep(([], [str(error)]))

        options = self._navigator.options
        self._navigator.ask(
            "sessions", "Listing sessions", lambda _: list_sessions(directory, options), keep, fail
        )

    def _with_repo_views(self, sessions: list[SessionChoice]) -> list[SessionChoice]:
        """They follow the newest few sessions, so that a long list doesn't hide them."""
        navigator = self._navigator
        size = "predicted".rjust(_SIZE_WIDTH)
        views = [
            SessionChoice(
                navigator.directory, "Repo view", "", "as saved now", size, agent.name, True
            )
            for agent in registry.agents(navigator.options.agent)
            if agent.planner
        ]
        return [*sessions[:_BEFORE_REPO_VIEWS], *views, *sessions[_BEFORE_REPO_VIEWS:]]

    def _show_progress(self) -> None:
        status = self._navigator.worker.status
        if self._scope not in self._entries and status and status.total:
            self.choices.empty = f"{one_line(status.task)}… {status.done / status.total:.0%}"
            self.choices.redraw()

    def matching(self, words: str) -> list[SessionChoice]:
        entries = self._entries.get(self._scope)
        sought = fold(words).split()
        found = [
            entry for entry in entries or () if all(word in _searched(entry) for word in sought)
        ]
        nothing = "No session matches." if entries else _NOTHING[self._scope]
        self.choices.empty = "Listing sessions…" if entries is None else nothing
        self.frame.border_subtitle = "tab next list · enter open · esc close"
        return found

    def line(self, choice: SessionChoice, width: int) -> Text:
        palette, session_snapshot = self.palette, self._navigator.session_snapshot
        is_open = (
            session_snapshot is not None
            and choice.ref == session_snapshot.ref
            and (not choice.is_repo_view or choice.agent == session_snapshot.agent)
        )
        title = Text.assemble(("● " if is_open else "  ", palette.good), one_line(choice.title))
        place = shorten(choice.place, width // 8)
        agent = f"  {choice.agent:<{_AGENT_WIDTH}}" if choice.agent else ""
        size = choice.size if width >= _NARROWEST_WITH_SIZES else ""
        facts = f"{choice.when:>18}{size}" if choice.when else ""
        return spread(title, Text(place + agent + facts, palette.muted), width)

    def choose(self, choice: SessionChoice) -> None:
        if choice.ref is None:
            self._navigator.back()
        elif choice.is_repo_view:
            self._navigator.open_repo_view(choice.agent)
        else:
            self._navigator.open(choice.ref, subagent=self._scope is Scope.SUBAGENTS)
        super().choose(choice)


def _searched(entry: SessionChoice) -> str:
    return fold(f"{entry.title} {entry.agent} {entry.place} {entry.ref}")


def _entry(summary: SessionSummary, scope: Scope) -> SessionChoice:
    place = summary.git_branch if scope is Scope.PROJECT else PurePath(summary.cwd or "").name
    size = _size(summary.turns, summary.peak, summary.bill.total)
    title = summary.title or summary.id
    return SessionChoice(
        summary.ref, title, place or "", _when(summary.updated), size, summary.agent
    )


def _subagent_entry(subagent: Subagent) -> SessionChoice:
    size = _size(subagent.turns, subagent.peak, subagent.cost)
    return SessionChoice(subagent.ref, subagent.label, "", _when(subagent.started), size)


def _when(time: datetime | None) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}" if time else "-"


def _size(turns: int, peak: int | None, cost: float | None) -> str:
    largest = "-" if peak is None else numbers.rounded(peak)
    facts = f"{numbers.plural(turns, 'turn')}  peak {largest:>4}  {numbers.dollars(cost):>7}"
    return facts.rjust(_SIZE_WIDTH)
