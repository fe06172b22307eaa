"""This screen has a period's bill, and opens a session, a subagent or a repo view."""

import math
from collections.abc import Iterator
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from rich.text import Text
from textual.binding import Binding

from ctxscope.agents import registry
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.period import ALL_TIME, Period, parse_moment
from ctxscope.assembly.attributions import bill_of_period
from ctxscope.assembly.discovery import Project
from ctxscope.assembly.list_sessions import list_sessions
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import SessionSummary, Subagent
from ctxscope.model.text import one_line, printable
from ctxscope.report import numbers, overview
from ctxscope.report.charts.draw import draw_days
from ctxscope.report.commands import cost
from ctxscope.report.shorten import shorten
from ctxscope.tui import write_report
from ctxscope.tui.charts.strips import cell_of, joined
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.pager import fold
from ctxscope.tui.screens.picker import Picker
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.panel import Panel
from ctxscope.tui.worker import Urgency
from ctxscope.workspace.projects import project_names


class Scope(Enum):
    PROJECT = "This project"
    EVERYWHERE = "All projects"
    SUBAGENTS = "Subagents"


class SessionChoice(NamedTuple):
    ref: str | None
    """This is None for the way back to the parent session."""
    title: str
    place: str = ""
    time: datetime | None = None
    size: str = ""
    cost: float | None = None
    agent: str = ""
    is_repo_view: bool = False
    starts_a_day: bool = True


_BEFORE_REPO_VIEWS = 8
_PERIODS = {"in the last 30 days": "30d", "in all": None, "in the last 7 days": "7d"}
_UNUSED_NAMED = 6
_SIZE_WIDTH = 23
_NARROWEST_WITH_SIZES = 105
_AGENT_WIDTH = max(len(agent.name) for agent in registry.AGENTS)
_NOTHING = {
    Scope.PROJECT: "This project has no sessions. Press tab for all projects.",
    Scope.EVERYWHERE: "No sessions were found.",
    Scope.SUBAGENTS: "This session started no subagents.",
}


class ProjectScreen(Picker[SessionChoice]):
    BINDINGS = [  # noqa: RUF012
        Binding("tab", "scope(1)"),
        Binding("shift+tab", "scope(-1)"),
        Binding("ctrl+t", "period"),
        Binding("ctrl+r", "report"),
    ]

    def __init__(self, navigator: Navigator, scope: Scope) -> None:
        super().__init__("", "Words from a title, agent, folder, branch or id")
        self._navigator = navigator
        self._scope = scope
        subagents = navigator.session_snapshot.bill.subagents if navigator.session_snapshot else ()
        back = [SessionChoice(None, "← Back to the parent session")] if navigator.has_parent else []
        self._entries = {Scope.SUBAGENTS: back + list(map(_subagent_entry, subagents))}

        self._dearest = 0.0
        self._period = next(iter(_PERIODS))
        self._bill: ItemisedBill | None = None
        self._summary = Panel(id="period")

    def on_mount(self) -> None:
        self.frame.mount(self._summary, before=0)
        self._summary.show(self._summary_lines)
        self.action_scope(0)
        self.set_interval(0.1, self._show_progress)

    def on_unmount(self) -> None:
        self._navigator.worker.abandon("sessions")
        self._navigator.worker.abandon("period")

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
        self._summary.display = self._scope is not Scope.SUBAGENTS
        self._ask_for_the_bill(may_widen=True)
        self.relist()

    def action_period(self) -> None:
        periods = list(_PERIODS)
        self._period = periods[(periods.index(self._period) + 1) % len(periods)]
        self._ask_for_the_bill(may_widen=False)

    def action_report(self) -> None:
        bill, options, name = self._bill, self._navigator.options, self._period_name
        if not (bill and bill.requests):
            self.notify("There is no bill to report yet")
            return
        self._navigator.ask(
            "report",
            "Writing the report",
            lambda _: write_report.of_a_period(bill, name, options),
            lambda notice: self.app.notify(printable(notice), markup=False),
        )

    @property
    def _period_name(self) -> str:
        is_one = self._scope is Scope.PROJECT
        return f"{Project(Path.cwd()).root.name if is_one else 'All projects'}, {self._period}"

    def _ask_for_the_bill(self, *, may_widen: bool) -> None:
        directory = Path.cwd() if self._scope is Scope.PROJECT else None
        age, options = _PERIODS[self._period], self._navigator.options
        period = Period(parse_moment(age), ALL_TIME.until) if age else ALL_TIME

        def keep(bill: ItemisedBill) -> None:
            if age and may_widen and not bill.requests:
                self._period = "in all"
                self._ask_for_the_bill(may_widen=False)
                return
            self._bill = bill
            self._summary.redraw()

        self._bill = None
        self._summary.redraw()
        self._navigator.worker.abandon("period")
        if self._scope is not Scope.SUBAGENTS:
            self._navigator.ask(
                "period",
                "Adding up the bill",
                lambda _: bill_of_period(directory, period, options)[0],
                keep,
                urgency=Urgency.SOON,
            )

    def _summary_lines(self, width: int, height: int) -> Iterator[Text]:
        palette, bill = self.palette, self._bill
        if bill is None:
            yield Text(f"Adding up the bill {self._period}… {self._done()}", palette.muted)
            return
        subject = f"{self._period.capitalize()}, {numbers.plural(len(bill.sessions), 'session')}"
        wordings = overview.spending(bill.totals, bill, f"{subject} cost").wordings
        fitting = (words for words in wordings if len(words) <= width and subject in words)
        brief = f"{subject}: {wordings[-1]}" if bill.requests else f"{subject}."
        yield Text(next(fitting, brief), palette.strong)
        if (days := cost.day_chart(bill)).costs:
            yield joined(cell_of(span, palette) for span in draw_days(days, width))
        if unused := [use for use in bill.extensions if use.is_waste]:
            names = ", ".join(one_line(use.extension.name) for use in unused[:_UNUSED_NAMED])
            sentence = next(cost.never_used(bill)).removesuffix(".")
            yield Text(f"{sentence}: {names}", palette.warning)
        elif bill.requests:
            yield Text(
                "The logs show no server, skill or subagent that was never used.", palette.muted
            )

    def _done(self) -> str:
        status = self._navigator.worker.status
        return f"{status.done / status.total:.0%}" if status and status.total else ""

    def _list(self, scope: Scope) -> None:
        directory = Path.cwd() if scope is Scope.PROJECT else None

        def keep(listing: tuple[list[SessionSummary], list[str]]) -> None:
            summaries, warnings = listing
            projects = {} if directory else project_names({s.cwd or "" for s in summaries})
            sessions = [
                _entry(s, (s.git_branch or "") if directory else projects[s.cwd or ""])
                for s in summaries
            ]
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

        views = [
            SessionChoice(navigator.directory, "Repo view", agent=agent.name, is_repo_view=True)
            for agent in registry.agents(navigator.options.agent)
            if agent.planner
        ]
        return [*sessions[:_BEFORE_REPO_VIEWS], *views, *sessions[_BEFORE_REPO_VIEWS:]]

    def _show_progress(self) -> None:
        status = self._navigator.worker.status
        if self._scope not in self._entries and status and status.total:
            self.choices.empty = f"{one_line(status.task)}… {status.done / status.total:.0%}"
            self.choices.redraw()
        elif self._bill is None and status:
            self._summary.redraw()

    def matching(self, words: str) -> list[SessionChoice]:
        entries = self._entries.get(self._scope)
        sought = fold(words).split()
        found = [
            entry for entry in entries or () if all(word in _searched(entry) for word in sought)
        ]
        nothing = "No session matches." if entries else _NOTHING[self._scope]
        self.choices.empty = "Listing sessions…" if entries is None else nothing
        hints = "tab next list · ^t period · ^r report · enter open · esc close"
        self.frame.border_subtitle = hints
        self._dearest = max((entry.cost or 0 for entry in found), default=0)
        days = [_day(entry.time) for entry in found]
        pairs = zip(found, ["", *days], days, strict=False)
        return [entry._replace(starts_a_day=day != before) for entry, before, day in pairs]

    def line(self, choice: SessionChoice, width: int) -> Text:
        palette, session_snapshot = self.palette, self._navigator.session_snapshot
        is_open = (
            session_snapshot is not None
            and choice.ref == session_snapshot.ref
            and (not choice.is_repo_view or choice.agent == session_snapshot.agent)
        )
        day = _day(choice.time) if choice.starts_a_day else ""
        title = Text.assemble(
            (f"{day:<10}", palette.strong),
            (f" {choice.time.astimezone():%H:%M} " if choice.time else " " * 7, palette.muted),
            ("● " if is_open else "  ", palette.good),
            one_line(choice.title),
        )
        place = shorten(choice.place, width // 8)
        agent = f"  {choice.agent:<{_AGENT_WIDTH}}" if choice.agent else ""
        is_wide = width >= _NARROWEST_WITH_SIZES
        facts = f"{place}{agent}{choice.size:>{_SIZE_WIDTH}}" if is_wide else agent
        bar = ("━" * math.ceil((choice.cost or 0) / (self._dearest or 1) * 6)).ljust(6)
        amount = numbers.dollars(choice.cost) if choice.size else ""
        right = Text.assemble((facts, palette.muted), f"{amount:>9} ", (bar, palette.accent))
        return spread(title, right, width)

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


def _entry(summary: SessionSummary, place: str) -> SessionChoice:
    size, title = _size(summary.turns, summary.peak), summary.title or summary.id
    return SessionChoice(
        summary.ref, title, place, summary.updated, size, summary.cost, summary.agent
    )


def _subagent_entry(subagent: Subagent) -> SessionChoice:
    size = _size(subagent.turns, subagent.peak)
    return SessionChoice(subagent.ref, subagent.label, "", subagent.started, size, subagent.cost)


def _day(time: datetime | None) -> str:
    return f"{time.astimezone():%Y-%m-%d}" if time else ""


def _size(turns: int, peak: int | None) -> str:
    largest = "-" if peak is None else numbers.rounded(peak)
    return f"{numbers.plural(turns, 'turn')}  peak {largest:>4}"
