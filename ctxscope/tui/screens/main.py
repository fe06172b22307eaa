"""The main screen: the session and its turns above, and a tab on the chosen turn below."""

from textual.app import ComposeResult
from textual.screen import Screen

from ctxscope.tui import keys
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.screens.about import About
from ctxscope.tui.screens.session_picker import Scope, SessionPicker
from ctxscope.tui.screens.turn_picker import TurnPicker
from ctxscope.tui.tabs.parts import PartsTab
from ctxscope.tui.widgets.hints import Hints
from ctxscope.tui.widgets.masthead import Masthead
from ctxscope.tui.widgets.timeline import Timeline


class MainScreen(Screen[None]):
    AUTO_FOCUS = "PartTree"
    BINDINGS = [*keys.TURNS, *keys.SESSIONS, *keys.ANYWHERE, *keys.QUIT]  # noqa: RUF012

    def __init__(self, navigator: Navigator) -> None:
        super().__init__()
        self._navigator = navigator
        self._masthead = Masthead(navigator)
        self._timeline = Timeline()
        self._tab = PartsTab(navigator)
        self._hints = Hints(keys.ANYWHERE + keys.QUIT)

    def compose(self) -> ComposeResult:
        yield from (self._masthead, self._timeline, self._tab, self._hints)

    def on_mount(self) -> None:
        self._navigator.start()
        self.update()

    def update(self) -> None:
        """Bring every widget up to date with the navigator."""
        navigator = self._navigator
        self._masthead.redraw()
        if navigator.overview:
            self._timeline.show(navigator.overview, navigator.turn, navigator.view)
        if navigator.view:
            self._tab.show(navigator.view)
        turn, go_to = (key for key in keys.TURNS if key.show)
        read, fold, find, sort = (key for key in keys.PARTS if key.show)
        pick, subagents, parent, about = keys.SESSIONS
        hints = [parent, turn, read, fold, find, go_to, pick, subagents, sort, about]
        self._hints.show([key for key in hints if self.check_action(key.action, ())])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        overview = self._navigator.overview
        if action == "parent":
            return self._navigator.has_parent
        if action == "subagents":
            return bool(overview and overview.subagents)
        return True

    def on_timeline_picked(self, event: Timeline.Picked) -> None:
        self._navigator.go(event.turn)

    def action_step(self, turns: int) -> None:
        self._navigator.go(self._navigator.turn + turns)

    def action_first(self) -> None:
        self._navigator.go(1)

    def action_newest(self) -> None:
        if overview := self._navigator.overview:
            self._navigator.go(len(overview.turns))

    def action_compaction(self, direction: int) -> None:
        overview, here = self._navigator.overview, self._navigator.turn
        turns = overview.turns[::direction] if overview else ()
        ahead = (t.turn for t in turns if t.compacted and (t.turn - here) * direction > 0)
        if turn := next(ahead, None):
            self._navigator.go(turn)
        else:
            self.notify(f"No compaction {'after' if direction > 0 else 'before'} this turn")

    async def action_go_to(self) -> None:
        if overview := self._navigator.overview:
            await self.app.push_screen(TurnPicker(self._navigator, overview.turns))

    async def action_pick(self) -> None:
        await self.app.push_screen(SessionPicker(self._navigator, Scope.PROJECT))

    async def action_subagents(self) -> None:
        await self.app.push_screen(SessionPicker(self._navigator, Scope.SUBAGENTS))

    def action_parent(self) -> None:
        self._navigator.back()

    def action_about(self) -> None:
        if view := self._navigator.view:
            self.app.push_screen(About(view, self._navigator.notes))
