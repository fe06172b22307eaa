"""This module defines the dark and light themes, and the styles that widgets draw with."""

from functools import cache, lru_cache
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.color import Color, Gradient
from textual.theme import Theme

from ctxscope.model.enums import Kind
from ctxscope.report.palette import Colour, Tone
from ctxscope.tui.grouping import Group, style_of

DARK = Theme(
    name="ctxscope-dark",
    dark=True,
    primary="#8fa8ff",
    foreground="#d5d9e6",
    background="#12141c",
    surface="#1a1d29",
    panel="#2a3150",
    warning="#f2b84b",
    error="#f2706a",
    success="#6fcf84",
    variables={"strong": "#ffffff", "muted": "#8a91a8", "frame": "#363c54"},
)
LIGHT = Theme(
    name="ctxscope-light",
    dark=False,
    primary="#4053c8",
    foreground="#2b3040",
    background="#fcfcfa",
    surface="#f0f1f6",
    panel="#dbe1fb",
    warning="#a86400",
    error="#c4332b",
    success="#1f8a3d",
    variables={"strong": "#0b0d14", "muted": "#666d82", "frame": "#c6cad8"},
)

_HEAT = Gradient((0, "#3f6fe0"), (0.45, "#8b6cf0"), (0.78, "#e05fa8"), (1, "#ff9a56"))
_HEAT_STEPS = 48
"""These are few enough that neighbouring cells share a style, which is quicker to draw."""


class Palette(NamedTuple):
    """A palette holds text styles. The defaults are for a terminal with no colour."""

    background: Color | None = None
    strong: Style = Style(bold=True)
    muted: Style = Style(dim=True)
    faint: Style = Style(dim=True)
    accent: Style = Style(bold=True)
    good: Style = Style()
    bad: Style = Style(bold=True)
    warning: Style = Style(bold=True)
    band: Style = Style(underline=True)
    cursor: Style = Style(reverse=True)
    match: Style = Style(underline=True, bold=True)
    current_match: Style = Style(reverse=True, bold=True)

    @property
    def coloured(self) -> bool:
        return self.background is not None

    def kind(self, group: Group, fade: float = 0) -> Style:
        return _faded(Color.parse(style_of(group).colour), self.background, fade)

    def of(self, colour: Colour) -> Style:
        """Return the style for a tone or a kind that a report chose."""
        if isinstance(colour, Kind):
            return self.kind(colour)
        styles = {
            Tone.STRONG: self.strong,
            Tone.MUTED: self.muted,
            Tone.ACCENT: self.accent,
            Tone.GOOD: self.good,
            Tone.WARNING: self.warning,
            Tone.BAD: self.bad,
        }
        return styles.get(colour, Style.null())

    def heat(self, fullness: float, fade: float = 0) -> Style:
        """The colour is cool for an empty window, and hot for one that is about to be compacted."""
        return _heat(round(min(fullness, 1) * _HEAT_STEPS), self.background, fade)

    def swatch(self, group: Group) -> Text:
        return Text.assemble(("■" if self.coloured else style_of(group).letter, self.kind(group)))


@cache
def palette_for(*, dark: bool, coloured: bool) -> Palette:
    if not coloured:
        return Palette()
    theme = DARK if dark else LIGHT
    return Palette(
        background=Color.parse(theme.background or ""),
        strong=Style(color=theme.variables["strong"], bold=True),
        muted=Style(color=theme.variables["muted"]),
        faint=Style(color=theme.variables["frame"]),
        accent=Style(color=theme.primary, bold=True),
        good=Style(color=theme.success),
        bad=Style(color=theme.error),
        warning=Style(color=theme.warning),
        band=Style(bgcolor=theme.surface),
        cursor=Style(bgcolor=theme.panel),
        match=Style(color=theme.variables["strong"], bgcolor="#5c4a1a" if dark else "#ffe9a8"),
        current_match=Style(color="#12141c", bgcolor="#f2b84b", bold=True),
    )


@cache
def _heat(step: int, background: Color | None, fade: float) -> Style:
    return _faded(_HEAT.get_color(step / _HEAT_STEPS), background, fade)


@lru_cache(maxsize=1024)
def _faded(colour: Color, background: Color | None, fade: float) -> Style:
    if background is None:
        return Style(dim=fade >= 0.5)
    return Style(color=colour.blend(background, fade).rich_color)
