"""Every drawn widget subclasses the canvas."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from rich.style import Style
from rich.text import Text
from textual.app import App
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ctxscope.tui.theme import Palette, palette_for


def palette_of(app: App[Any]) -> Palette:
    return palette_for(dark=app.current_theme.dark, coloured=not app.no_color)


def spread(left: Text, right: Text, width: int) -> Text:
    """Return one line with an end at each margin. The left end gives way."""
    room = width - right.cell_len - (2 if right else 0)
    line = Text.assemble(left if room > 0 else "")
    line.truncate(max(room, 1), overflow="ellipsis")
    line.pad_right(width - line.cell_len - right.cell_len)
    return line.append_text(right)


def fitting(items: Iterable[Text], gap: Text, width: int) -> Text:
    """Return the items that fit, in their order."""
    line = Text()
    for item in items:
        longer = Text.assemble(line, gap if line else "", item)
        if longer.cell_len <= width:
            line = longer
    return line


class Canvas(Widget):
    """A canvas draws its visible lines as `Text`, which is never read as markup."""

    ALLOW_SELECT = False

    _strips: list[Strip]
    _known: Mapping[Hashable, Strip] = {}
    _drawn_for: object = None

    @property
    def palette(self) -> Palette:
        return palette_of(self.app)

    def draw(self, width: int, height: int) -> Iterable[Text]:
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn_for = None
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        base = self.rich_style
        conditions = (self.size, self.app.theme, self.has_focus, base)
        if conditions != self._drawn_for:
            self._drawn_for = conditions
            self._strips = self._rendered(self.draw(*self.size) if self.size.area else (), base)
        return super().render_lines(crop)

    def _rendered(self, lines: Iterable[Text], base: Style) -> list[Strip]:
        """A line that is drawn twice, or was in the last frame, is rendered once."""
        known: dict[Hashable, Strip] = {}
        strips = []
        for line in lines:
            key = (line.plain, line.style, tuple(line.spans), base)
            strip = known.get(key) or self._known.get(key)
            if strip is None:
                strip = Strip(Text.assemble(line).render(self.app.console)).apply_style(base)
            known[key] = strip
            strips.append(strip)
        self._known = known
        return strips

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(0, self.rich_style)
