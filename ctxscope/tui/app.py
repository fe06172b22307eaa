"""The application joins the worker, the navigator and the main screen."""

import gc
import os
from collections.abc import Callable
from concurrent.futures import Future

from textual import events
from textual.app import App

from ctxscope.assembly.open import OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress
from ctxscope.model.text import printable
from ctxscope.tui import keys
from ctxscope.tui.key_queue import Echo, KeyQueue
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.screens.help import Help
from ctxscope.tui.screens.main import MainScreen
from ctxscope.tui.screens.reader import Reader
from ctxscope.tui.terminal_background import has_light_background
from ctxscope.tui.theme import DARK, LIGHT
from ctxscope.tui.worker import Worker

_POLL_SECONDS = 1
_COLLECTION_THRESHOLDS = (5_000, 10, 50)
"""At Python's defaults, every few frames wait for the collector to walk the whole session."""


class CtxscopeApp(App[None]):
    TITLE = "ctxscope"
    CSS_PATH = "app.tcss"
    BINDINGS = [keys.INTERRUPT]  # noqa: RUF012
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-regular"), (38, "-tall")]  # noqa: RUF012

    def __init__(
        self,
        opened: OpenedSession | Future[OpenedSession],
        options: Options,
        *,
        light: bool = False,
    ) -> None:
        # Without ansi_color, Textual answers NO_COLOR with greys, not the terminal's own colours.
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = LIGHT.name if light else DARK.name
        self._collection = gc.get_threshold()
        self.navigator = Navigator(
            opened,
            options,
            Worker(self.call_later),
            changed=self._follow,
            tell=lambda note: self.notify(printable(note), markup=False),
            warn=lambda cause: self.notify(printable(cause), severity="error", markup=False),
            give_up=self._give_up,
        )
        self.keys = KeyQueue(self, super().on_event, lambda: self.navigator.is_moving)
        self.error: CtxscopeError | None = None

    def _follow(self) -> None:
        self._main.follow()
        self.call_later(self.keys.go_on)

    def _give_up(self, error: CtxscopeError) -> None:
        self.error = error
        self.exit()

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
        elif event.key == keys.INTERRUPT.key or (event.key == "q" and self._is_loading):
            self.exit()
        else:
            await self.keys.add(event)

    @property
    def _is_loading(self) -> bool:
        """Once other keys wait, a `q` may be a letter for a field that one of them opens."""
        return (
            self.navigator.is_moving
            and self.screen is self._main
            and not self.keys.has_waiting(keys.OPEN_A_FIELD)
        )

    async def on_echo(self, echo: Echo) -> None:
        await self.keys.echoed(echo)

    def get_default_screen(self) -> MainScreen:
        self._main = MainScreen(self.navigator)
        return self._main

    def on_mount(self) -> None:
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
        self.navigator.worker.start()
        self.set_interval(_POLL_SECONDS, self.navigator.poll)

    def on_unmount(self) -> None:
        self.navigator.worker.stop()
        gc.set_threshold(*self._collection)

    async def on_reader_trace_wanted(self, event: Reader.TraceWanted) -> None:
        await self._main.trace(event.text)

    def action_help(self) -> None:
        self.push_screen(Help())

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name


def run(
    opened: Future[OpenedSession], options: Options, take_progress: Callable[[Progress], None]
) -> None:
    """`take_progress` is given the listener to which the opened session should now report."""
    # An empty NO_COLOR means colour, but Textual only looks at whether it is set.
    if os.environ.get("NO_COLOR") == "":
        del os.environ["NO_COLOR"]
    app = CtxscopeApp(opened, options, light=has_light_background())
    take_progress(app.navigator.worker.report)
    app.run()
    if app.error:
        raise app.error
    if app.return_code:
        raise SystemExit(app.return_code)
