"""Draw every picture in this folder: python screenshots/generate.py"""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from picture import Colours, picture
from playwright.sync_api import sync_playwright
from project import write_project
from rich.console import Console
from rich.segment import Segment

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.cli.main import cli
from ctxscope.report.blocks import RenderOptions
from ctxscope.report.commands import show
from ctxscope.report.render import terminal
from ctxscope.tui.app import CtxscopeApp
from ctxscope.tui.theme import DARK, LIGHT


class Scene(NamedTuple):
    ref: str
    size: tuple[int, int]
    keys: Sequence[str] = ()
    light: bool = False
    project_only: bool = False


SCENES = {
    "main": Scene("demo@47", (124, 38)),
    "light": Scene("demo@16", (110, 32), [*"/CLAUDE.md", "enter", "space", "j"], light=True),
    "small": Scene("demo", (80, 24)),
    "diff": Scene("demo@24", (110, 32), ["2"]),
    "compaction": Scene("demo", (110, 34), ["3"]),
    "dilution": Scene("demo", (110, 34), ["4"]),
    "trace": Scene("demo", (100, 30), ["3", "t"]),
    "advice": Scene("demo", (100, 30), ["6"]),
    "cost": Scene("demo", (100, 30), ["7", "space", "j", "space"]),
    "repo": Scene(".", (110, 34), [*"rinvoices.py", "enter"], project_only=True),
    "reader": Scene("demo@6", (100, 30), ["enter", "g", *"/migration", "enter", "N"]),
}


def colours(light: bool) -> Colours:
    theme = LIGHT if light else DARK
    return Colours(theme.foreground or "", theme.background or "")


async def screen(scene: Scene) -> str:
    options = Options(project_only=scene.project_only)
    app = CtxscopeApp(open_ref(scene.ref, options), options, light=scene.light)
    async with app.run_test(size=scene.size) as pilot:
        for key in ["", *scene.keys]:
            await pilot.press(*filter(None, [key]))
            while not (app.navigator.worker.idle and app.keys.is_empty):
                await pilot.pause(0.02)
            await pilot.pause()
        # Textual has no public way to read a screen's cells, only its own SVG of them.
        cells = app.screen._compositor.render_update(
            full=True, screen_stack=app._background_screens
        )
        lines = list(Segment.split_lines(app.console.render(cells or "")))
    return picture(lines, scene.size[0], f"ctxscope {scene.ref}", colours(scene.light))


def report(width: int) -> str:
    session = open_ref("demo", Options()).session
    document = session.document()
    compactions = session.compactions(document.turn)
    blocks = show.report(document, session.title, compactions, None, RenderOptions(ref="demo"))
    console = Console(width=width, force_terminal=True, color_system="truecolor")
    lines = console.render_lines(terminal.render(blocks, width, has_colour=True))
    return picture(lines, width, "ctxscope show demo", colours(light=False))


def page(folder: Path, picture_file: Path) -> None:
    """This needs Chromium on the PATH."""
    html = folder / "report.html"
    cli(["report", "demo", "-o", str(html)], standalone_mode=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-sandbox"]
        )
        opened = browser.new_page(viewport={"width": 960, "height": 1900})
        opened.goto(html.as_uri())
        opened.screenshot(path=picture_file)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder, chdir(write_project(Path(folder, "billing"))):
        pictures = {name: asyncio.run(screen(scene)) for name, scene in SCENES.items()}
        page(Path(folder), Path(__file__).with_name("report.png"))
    for name, svg in {**pictures, "show": report(100)}.items():
        path = Path(__file__).with_name(f"{name}.svg")
        path.write_text(svg, encoding="utf-8")
        print(path)


if __name__ == "__main__":
    main()
