"""The navigator knows which session and turn are shown, and handles each request to move."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ctxscope.analysis.timeline import CountedTurn, count_turns
from ctxscope.assembly.open import OpenedSession, open_ref
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import RepoView, open_repo
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session
from ctxscope.model.turn import Activity
from ctxscope.tui.new_sessions import NewSessions
from ctxscope.tui.read_preview import ReadPreview
from ctxscope.tui.snapshots import SessionSnapshot, TurnSnapshot, snapshot_session, snapshot_turn
from ctxscope.tui.worker import Urgency, Worker

T = TypeVar("T")

_LIVE_SECONDS = 120
_ACTIVITIES_A_JOB = 500


class Navigator:
    """This lives on the interface's thread, and touches its session only through the worker."""

    def __init__(
        self,
        opened: OpenedSession | Future[OpenedSession],
        options: Options,
        worker: Worker,
        *,
        changed: Callable[[], None],
        tell: Callable[[str], None],
        warn: Callable[[str], None],
        give_up: Callable[[CtxscopeError], None],
    ) -> None:
        self.worker = worker
        self._repo_options = replace(options, progress=worker.report)
        self.options = replace(
            self._repo_options, reads=(), prompt=None, revision=None, project_only=False
        )
        """These options apply to a log."""
        self.directory = "."
        """The repo views that are on offer start here."""
        self.preview: ReadPreview | None = None
        self.session_snapshot: SessionSnapshot | None = None
        self.view: TurnSnapshot | None = None
        self.turn = 0
        """The user asked for this turn. It runs ahead of `view` while a key is held."""
        self.activities: list[Activity] = []
        """These belong to the first turns, as far as `read_activities` has got."""
        self.counted: list[CountedTurn] = []
        """These belong to the first turns too. The worker adds to them in its spare time."""
        self.is_moving = True
        """Keys wait while it is not yet known which session or turn they will act on."""
        self._first = opened
        self._opened: OpenedSession
        self._new_sessions = NewSessions(self.options)
        self._give_up = give_up
        self._parents: list[OpenedSession] = []
        self._grew: float | None = None
        self._poll_error = ""
        self._direction = 0
        """This is 1 or -1 after a single step, which the next key is likely to repeat."""
        self._next_view: TurnSnapshot | None = None
        self._changed = changed
        self._tell = tell
        self._warn = warn

    @property
    def notices(self) -> tuple[str, ...]:
        return self._opened.notices

    @property
    def has_parent(self) -> bool:
        return bool(self._parents)

    @property
    def live(self) -> bool:
        return self._grew is not None and time.monotonic() - self._grew < _LIVE_SECONDS

    @property
    def on_newest(self) -> bool:
        return self.session_snapshot is not None and self.turn == len(self.session_snapshot.turns)

    @property
    def own_view(self) -> TurnSnapshot | None:
        """Return the view, unless it is left over from the session that was open before."""
        view, session_snapshot = self.view, self.session_snapshot
        return (
            view if view and session_snapshot and view.session.ref == session_snapshot.ref else None
        )

    def start(self) -> None:
        def begin(opened: OpenedSession) -> None:
            self.directory = opened.session.ref if opened.session.is_repo_view else "."
            self._enter(opened, [])

        if isinstance(self._first, Future):
            self.worker.submit("open", "Reading the log", self._first.result, begin, self._give_up)
        else:
            begin(self._first)

    @property
    def opened(self) -> OpenedSession:
        """Only the worker may use its session."""
        return self._opened

    def go_to_prompt(self, direction: int) -> None:
        here, count = self.turn, len(self.session_snapshot.turns) if self.session_snapshot else 0
        ahead = range(here + direction, count + 1 if direction > 0 else 0, direction)

        def find(session: Session) -> int | None:
            return next((n for n in ahead if session.activity(n).prompt is not None), None)

        def arrive(turn: int | None) -> None:
            self.is_moving = False
            if turn:
                self.go(turn)
            else:
                self._tell(f"No prompt {'after' if direction > 0 else 'before'} this turn")
                self._changed()

        self.is_moving = True
        self.ask("prompt", "Finding the prompt", find, arrive)

    def ask(
        self,
        key: str,
        task: str,
        work: Callable[[Session], T],
        done: Callable[[T], None],
        failed: Callable[[CtxscopeError], None] | None = None,
        urgency: Urgency = Urgency.NOW,
    ) -> None:
        """Run `work` on the worker, and `done` here unless another session has been opened."""
        session = self._opened.session

        def deliver(result: T) -> None:
            if session is self._opened.session:
                done(result)

        self.worker.submit(key, task, lambda: work(session), deliver, failed or self._fail, urgency)

    def go(self, turn: int) -> None:
        """Show a turn, or the nearest that exists."""
        if self.session_snapshot is None:
            return
        turn = max(1, min(turn, len(self.session_snapshot.turns)))
        if turn != self.turn:
            self._direction = turn - self.turn if abs(turn - self.turn) == 1 else 0
            self.turn = turn
            self._load(self.session_snapshot)

    def look_ahead(self) -> None:
        """Count the turn that another step would show, while this one is being read."""
        session_snapshot = self.session_snapshot
        turn = self.turn + self._direction

        def keep(view: TurnSnapshot) -> None:
            self._next_view = view

        if session_snapshot and self._direction and 1 <= turn <= len(session_snapshot.turns):
            work = self._viewing(session_snapshot, turn)
            self.ask("ahead", "", work, keep, lambda _: None, Urgency.SOON)

    def open(self, ref: str, *, subagent: bool = False) -> None:
        parents = [*self._parents, self._here()] if subagent else []
        self.is_moving = True
        self.ask(
            "open",
            "Opening the session",
            lambda _: open_ref(ref, self.options).as_it_stands(),
            lambda opened: self._enter(opened, parents),
        )

    def open_repo_view(self, agent: str) -> None:
        options = replace(self._repo_options, agent=agent)
        self.is_moving = True
        self.ask(
            "open",
            "Reading the project",
            lambda _: open_repo(Path(self.directory), options),
            lambda session: self._enter(OpenedSession(session), []),
        )

    def preview_read(self, file: str | None) -> None:
        """Show the repo view with a read of this file, in place of any touched before."""
        untouched = self.preview.untouched if self.preview else self._opened.session
        if file and isinstance(untouched, RepoView):
            preview_read = ReadPreview(file, untouched)
            self.is_moving = True
            self.ask(
                "open",
                "Reading the file",
                lambda _: preview_read.open(self._repo_options),
                lambda session: self._enter(OpenedSession(session), [], preview_read),
            )

    def untouch(self) -> None:
        if self.preview:
            self._enter(OpenedSession(self.preview.untouched), [])

    def back(self) -> None:
        """Return to the session that started this subagent, at the turn where it was left."""
        if self._parents:
            self._enter(self._parents[-1], self._parents[:-1])

    def poll(self) -> None:
        if not self.session_snapshot or self.worker.is_needed:
            return
        opened = self._opened
        follows = self.on_newest and not self._parents and not self.session_snapshot.is_repo_view

        def look(session: Session) -> SessionSnapshot | OpenedSession | None:
            if session.refresh():
                return snapshot_session(session)
            return self._new_sessions.successor_of(opened.session) if follows else None

        def act(news: SessionSnapshot | OpenedSession | None) -> None:
            if not isinstance(news, OpenedSession):
                self._grown(news)
            elif self.on_newest:
                self._enter(news, [])
                self._grew = time.monotonic()

        self.ask("poll", "", look, act, self._fail_once, Urgency.SOON)

    def read_activities(self, progressed: Callable[[], None]) -> None:
        """Fill `activities` a batch at a time, so that other requests get in between."""
        first = len(self.activities) + 1
        last = min(
            first + _ACTIVITIES_A_JOB - 1,
            len(self.session_snapshot.turns) if self.session_snapshot else 0,
        )

        def keep(batch: list[Activity]) -> None:
            self.activities[first - 1 :] = batch
            progressed()
            self.read_activities(progressed)

        if first <= last:
            turns = range(first, last + 1)
            self.ask("activities", "", lambda session: [*map(session.activity, turns)], keep)

    def _here(self) -> OpenedSession:
        return OpenedSession(self._opened.session, self.turn, ())

    def _enter(
        self,
        opened: OpenedSession,
        parents: list[OpenedSession],
        preview_read: ReadPreview | None = None,
    ) -> None:
        self._opened = opened
        self._parents = parents
        self.preview = preview_read
        self.session_snapshot = None
        self.is_moving = True
        self.activities = []
        self.counted = []
        self._grew = None
        self._direction = 0
        for notice in opened.notices:
            self._tell(notice)

        def begin(session_snapshot: SessionSnapshot) -> None:
            turn = opened.turn
            self.turn = turn if turn > 0 else len(session_snapshot.turns) + 1 + turn
            self.is_moving = False
            self._load(session_snapshot)
            self._count_turns(session_snapshot)

        def read(session: Session) -> SessionSnapshot:
            if not session.is_repo_view and not parents:
                self._new_sessions.note_existing_logs(opened.session)
            return snapshot_session(session)

        self.ask("turn", "Reading the turns", read, begin)

    def _count_turns(self, session_snapshot: SessionSnapshot) -> None:
        """A pass that gives way to a key carries on later from where it was."""
        counted = self.counted

        def count(session: Session) -> None:
            for turn in count_turns(session, len(counted) + 1):
                counted.append(turn)

        if not session_snapshot.is_repo_view:
            self.worker.abandon("counts")
            self.ask("counts", "", count, lambda _: self._changed(), lambda _: None, Urgency.SPARE)

    def _load(self, session_snapshot: SessionSnapshot) -> None:
        self.session_snapshot = session_snapshot
        turn = self.turn

        def fail(error: CtxscopeError) -> None:
            if self.turn == turn and (view := self.own_view):
                self.turn = view.document.turn
            self._fail(error)

        self.worker.abandon("ahead")
        work = self._viewing(session_snapshot, turn)
        self.ask("turn", f"Counting turn {turn:,}", work, self._show, fail)
        self._changed()

    def _viewing(
        self, session_snapshot: SessionSnapshot, turn: int
    ) -> Callable[[Session], TurnSnapshot]:
        ahead = self._next_view
        if ahead and ahead.session is session_snapshot and ahead.document.turn == turn:
            return lambda _: ahead
        return partial(
            snapshot_turn, session_snapshot=session_snapshot, turn=turn, preview_read=self.preview
        )

    def _show(self, view: TurnSnapshot) -> None:
        self.view = view
        self._changed()

    def _grown(self, session_snapshot: SessionSnapshot | None) -> None:
        self._poll_error = ""
        if session_snapshot is None or self.session_snapshot is None:
            return
        if session_snapshot.is_repo_view:
            self._tell("A file changed, so the view was read again")
        else:
            self._grew = time.monotonic()
        # The newest turn's reply may have been half written; a shorter log was rewritten.
        known = len(self.session_snapshot.turns)
        kept = known - 1 if len(session_snapshot.turns) >= known else 0
        del self.activities[kept:]
        self.counted = self.counted[:kept]
        before, now = (
            sum(t.compacted for t in s.turns) for s in (self.session_snapshot, session_snapshot)
        )
        if now > before:
            self._tell("The agent has just compacted. Press 3 to see what that dropped.")
        newest = len(session_snapshot.turns)
        self.turn = newest if self.on_newest else min(self.turn, newest)
        self._load(session_snapshot)
        self._count_turns(session_snapshot)

    def _fail(self, error: CtxscopeError) -> None:
        self.is_moving = False
        self._warn(str(error))
        self._changed()

    def _fail_once(self, error: CtxscopeError) -> None:
        if str(error) != self._poll_error:
            self._poll_error = str(error)
            self._fail(error)
