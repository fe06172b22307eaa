"""Using the app as a person does: by keys and clicks, and by reading the screen."""

from contextlib import asynccontextmanager

from ctxscope.assembly.open import LAST_TURN, OpenedSession
from ctxscope.assembly.options import Options
from ctxscope.tui.app import CtxscopeApp
from ctxscope.tui.widgets.part_tree import PartTree

ROOMY, SMALL = (100, 30), (80, 24)


def app_on(session, turn=LAST_TURN, notices=(), options=None, **settings):
    return CtxscopeApp(OpenedSession(session, turn, notices), options or Options(), **settings)


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def wait(self):
        await self.pilot.pause()
        while not (self.app.navigator.worker.idle and self.app.keys.is_empty):
            assert self.app.return_code is None, "The app stopped while a job was waiting."
            await self.pilot.pause(0.01)
        await self.pilot.pause()

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.wait()

    async def click(self, words):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y))
        await self.wait()

    async def poll(self):
        await self.wait()
        self.app.navigator.poll()
        await self.wait()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def row(self):
        return self.app.screen_stack[0].query_one(PartTree).current


@asynccontextmanager
async def using(session, size=ROOMY, **settings):
    async with app_on(session, **settings).run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.wait()
        yield user
