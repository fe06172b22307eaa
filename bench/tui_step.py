"""Times one step between turns in the terminal interface: `python bench/tui_step.py LOG`.

The app runs without a terminal. From the last turn it steps back, waiting for each frame. A step
runs from the key to the end of the last frame that it causes, rendered to escape codes.
"""

import asyncio
import inspect
import json
import statistics
import sys
import time

from rich.console import RenderableType
from textual import events
from textual.screen import Screen

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.tui.app import CtxscopeApp

SIZE = (120, 40)
STEPS = 100
PAUSE_SECONDS = 0.06


class TimedApp(CtxscopeApp):
    _BASE_PATH = inspect.getfile(CtxscopeApp)
    painted = 0.0

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        # Textual has no public hook for a frame, and skips this rendering without a terminal.
        super()._display(screen, renderable)
        if render := getattr(renderable, "render_segments", None):
            render(self.console)
            self.painted = time.perf_counter()

    async def step(self) -> float:
        wanted = self.navigator.turn - 1
        start = time.perf_counter()
        self.post_message(events.Key("comma", ","))
        while not self._has_settled_on(wanted, start):
            await asyncio.sleep(PAUSE_SECONDS)
        return (self.painted - start) * 1000

    def _has_settled_on(self, turn: int, start: float) -> bool:
        view = self.navigator.view
        is_quiet = start < self.painted < time.perf_counter() - PAUSE_SECONDS
        return is_quiet and view is not None and view.document.turn == turn


async def measure(log: str) -> dict[str, float]:
    app = TimedApp(open_ref(log, Options()), Options())
    async with app.run_test(size=SIZE) as pilot:
        while (view := app.navigator.view) is None or not app.navigator.worker.idle:
            await pilot.pause(PAUSE_SECONDS)
        if view.document.turn < 3:
            sys.exit(f"{log} has too few turns to step through")
        times = [await app.step() for _ in range(min(STEPS, view.document.turn - 1))]
    return {
        "tokens": view.document.size,
        "parts": len(view.document.parts),
        "steps": len(times),
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": round(statistics.quantiles(times, n=20, method="inclusive")[-1], 1),
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(json.dumps(asyncio.run(measure(sys.argv[1]))))
