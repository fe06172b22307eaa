"""The main screen has the session's turns above, and a tab about the chosen turn below."""

from textual.app import ComposeResult
from textual.screen import Screen

from ctxscope.model.text import printable
from ctxscope.tui import keys, write_report
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.screens.file_picker import FilePicker
from ctxscope.tui.screens.project import ProjectScreen, Scope
from ctxscope.tui.screens.sentence_picker import SentencePicker
from ctxscope.tui.screens.turn_info import TurnInfo
from ctxscope.tui.screens.turn_picker import TurnPicker
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs.advice import AdviceTab
from ctxscope.tui.tabs.base import Tab
from ctxscope.tui.tabs.compaction import CompactionTab
from ctxscope.tui.tabs.cost import CostTab
from ctxscope.tui.tabs.diff import DiffTab
from ctxscope.tui.tabs.dilution import DilutionTab
from ctxscope.tui.tabs.parts import PartsTab
from ctxscope.tui.tabs.trace import TraceTab
from ctxscope.tui.widgets.answers import Answers
from ctxscope.tui.widgets.header import Header
from ctxscope.tui.widgets.key_hints import KeyHints
from ctxscope.tui.widgets.repo_panel import RepoPanel
from ctxscope.tui.widgets.tab_bar import TabBar
from ctxscope.tui.widgets.timeline import Timeline

_TABS = (PartsTab, DiffTab, CompactionTab, DilutionTab, TraceTab, AdviceTab, CostTab)
_FRAME_SECONDS = 0.02
_UNNOTICED_SECONDS = 0.08
_NEED_TURNS = {key.action.partition("(")[0] for key in keys.TURNS}


class MainScreen(Screen[None]):
    AUTO_FOCUS = "PartTree"
    BINDINGS = [  # noqa: RUF012
        *keys.TURNS,
        *keys.TABS[: len(_TABS)],
        *keys.ASKING,
        *keys.SESSIONS,
        *keys.REPO_VIEW,
        *keys.ANYWHERE,
        *keys.QUIT,
    ]

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._drawn: TurnSnapshot | None = None
        self._header = Header(navigator)
        self._timeline = Timeline(navigator)
        self._repo = RepoPanel()
        self._tab_state = TabState(navigator)
        self._tabs = [tab(self._tab_state) for tab in _TABS]
        self._tab = self._tabs[0]
        for tab in self._tabs[1:]:
            tab.display = False
        names = [tab.NAME for tab in _TABS]
        self._bar = TabBar(names, self._tab_state, _TABS.index(CompactionTab) + 1)
        self._answers = Answers(self._tab_state, {name: at for at, name in enumerate(names, 1)})
        self._hints = KeyHints(keys.ANYWHERE + keys.QUIT)

    def compose(self) -> ComposeResult:
        yield from (self._header, self._bar, self._answers, self._timeline, self._repo)
        yield from (*self._tabs, self._hints)

    def on_mount(self) -> None:
        self._navigator.start()
        self.update()

    def follow(self) -> None:
        """Act like `update`, but draw a turn that is counted quickly in one frame and not two."""
        navigator, drawn = self._navigator, self._drawn
        if drawn and drawn is navigator.own_view and drawn.document.turn != navigator.turn:
            self.set_timer(
                _UNNOTICED_SECONDS, lambda: self.update() if drawn is self._drawn else None
            )
        else:
            self.update()

    def update(self) -> None:
        """Bring every widget up to date with the navigator."""
        navigator = self._navigator
        if self._drawn is not navigator.view:
            # Any sooner, and it would compete with the drawing of this frame.
            self.set_timer(_FRAME_SECONDS, navigator.look_ahead)
        self._drawn = navigator.view
        self._header.redraw()
        if session_snapshot := navigator.session_snapshot:
            self.set_class(session_snapshot.is_repo_view, "-repo")
            self._timeline.show(session_snapshot)
            if self._repo.has_focus and not session_snapshot.is_repo_view:
                self.set_focus(self._tab.first_focus)
        if view := navigator.own_view:
            if view.session.is_repo_view:
                self._repo.show_view(view)
            self._tab.show(view)
            self._tab_state.watch(view, self._redraw_answers)
        self._redraw_answers()
        turn, prompt, go_to = (key for key in keys.TURNS if key.show)
        pick, subagents, parent, about, report = keys.SESSIONS
        own = (*keys.REPO_VIEW, *self._tab.HINTS)
        hints = [parent, turn, *own, pick, report, prompt, go_to, subagents, about]
        self._hints.show([key for key in hints if self.check_action(key.action, ())])

    def _redraw_answers(self) -> None:
        self._bar.redraw()
        self._answers.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session_snapshot = self._navigator.session_snapshot
        if action == "parent":
            return self._navigator.has_parent
        if action == "subagents":
            return bool(session_snapshot and session_snapshot.bill.subagents)
        if action == "untouch":
            return self._navigator.preview is not None
        is_repo_view = bool(session_snapshot and session_snapshot.is_repo_view)
        if action.partition("(")[0] in (*_NEED_TURNS, "report"):
            return not is_repo_view
        return is_repo_view or action != "touch"

    def on_timeline_picked(self, event: Timeline.Picked) -> None:
        self._navigator.go(event.turn)

    def on_tab_part_wanted(self, event: Tab.PartWanted) -> None:
        self._navigator.go(event.turn)
        self.query_one(PartsTab).wanted = event.turn, event.part
        self.action_tab(_TABS.index(PartsTab) + 1)

    def action_tab(self, number: int) -> None:
        if (tab := self._tabs[number - 1]) is not self._tab:
            self._tab.leave()
            self._tab.display = False
            tab.display = True
            self._tab = tab
            self._bar.chosen = number
            self.set_class(number > 1, "-analysing")
            self.set_focus(tab.first_focus)
            self._bar.redraw()
        self.update()

    def action_mark(self) -> None:
        tab_state, view = self._tab_state, self._navigator.own_view
        if view is None:
            return
        base, turn = tab_state.base, view.document.turn
        same = base and (base.session.ref, base.document.turn) == (view.session.ref, turn)
        # A repo view keeps its reference and its turn through an edit.
        if base is view if view.session.is_repo_view else same:
            tab_state.base = None
            self.notify("The diff's base is cleared")
        else:
            tab_state.base = view
            self.notify(
                "This view is the diff's base. Edit a file, or open another agent's view."
                if view.session.is_repo_view
                else f"Turn {turn:,} is the diff's base. Go to another turn or session."
            )
        self.update()

    async def action_pin(self) -> None:
        def pin(sentence: str | None) -> None:
            if sentence:
                self._tab_state.toggle_pin(sentence)
                self.notify("Pinned" if sentence in self._tab_state.pins else "Unpinned")
                self.update()

        offered = [self._tab.traceable(), *self._tab_state.pins]
        picker = SentencePicker("Pin or unpin", "A sentence to follow as a rule", offered)
        await self.app.push_screen(picker, pin)

    async def action_trace(self) -> None:
        await self.trace(self._tab.traceable())

    async def action_trace_text(self) -> None:
        picker = SentencePicker("Trace", "A sentence, or a file's path", self._tab.sentences())
        await self.app.push_screen(picker, self._show_trace)

    async def trace(self, text: str) -> None:
        """Ask for a text if there is none."""
        if text:
            self._show_trace(text)
        else:
            await self.action_trace_text()

    def _show_trace(self, text: str | None) -> None:
        if text:
            self._tab_state.traced = text
            self.action_tab(_TABS.index(TraceTab) + 1)

    def action_step(self, turns: int) -> None:
        self._navigator.go(self._navigator.turn + turns)

    def action_first(self) -> None:
        self._navigator.go(1)

    def action_newest(self) -> None:
        if session_snapshot := self._navigator.session_snapshot:
            self._navigator.go(len(session_snapshot.turns))

    def action_compaction(self, direction: int) -> None:
        session_snapshot, here = self._navigator.session_snapshot, self._navigator.turn
        turns = session_snapshot.turns[::direction] if session_snapshot else ()
        ahead = (t.turn for t in turns if t.compacted and (t.turn - here) * direction > 0)
        if turn := next(ahead, None):
            self._navigator.go(turn)
        else:
            self.notify(f"No compaction {'after' if direction > 0 else 'before'} this turn")

    def action_prompt(self, direction: int) -> None:
        self._navigator.go_to_prompt(direction)

    def action_report(self) -> None:
        navigator = self._navigator
        if snapshot := navigator.session_snapshot:
            navigator.ask(
                "report",
                "Writing the report",
                lambda session: write_report.of_a_session(
                    session, self._tab_state.bill_of(snapshot), navigator.options
                ),
                lambda notice: self.notify(printable(notice), markup=False),
            )

    async def action_go_to(self) -> None:
        if session_snapshot := self._navigator.session_snapshot:
            await self.app.push_screen(TurnPicker(self._navigator, session_snapshot.turns))

    async def action_pick(self) -> None:
        await self.app.push_screen(ProjectScreen(self._navigator, Scope.PROJECT))

    async def action_subagents(self) -> None:
        await self.app.push_screen(ProjectScreen(self._navigator, Scope.SUBAGENTS))

    async def action_touch(self) -> None:
        await self.app.push_screen(FilePicker(self._navigator), self._navigator.preview_read)

    def action_untouch(self) -> None:
        self._navigator.untouch()

    def action_parent(self) -> None:
        self._navigator.back()

    def action_about(self) -> None:
        if view := self._navigator.view:
            self.app.push_screen(TurnInfo(view, self._navigator.notices))
