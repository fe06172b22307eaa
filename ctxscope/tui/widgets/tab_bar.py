"""The names of the tabs, and word of any rule that a compaction dropped."""

from collections.abc import Iterator, Sequence

from rich.style import Style
from rich.text import Text

from ctxscope.report import figures
from ctxscope.tui.inquiry import Inquiry
from ctxscope.tui.widgets.canvas import spread
from ctxscope.tui.widgets.hints import Keypad


class TabBar(Keypad):
    def __init__(self, names: Sequence[str], inquiry: Inquiry, explaining: int) -> None:
        """`explaining` is the number of the tab that tells of dropped rules."""
        super().__init__()
        self.chosen = 1
        self._names, self._inquiry, self._explaining = names, inquiry, explaining

    def draw(self, width: int, height: int) -> Iterator[Text]:
        tabs = Text().join(self._tab(*each) for each in enumerate(self._names, 1))
        fits = (words for words in self._notices() if len(tabs) + len(words) + 2 <= width)
        notice = Text.assemble(
            (next(fits, ""), self.ink.warning + Style(bold=True)),
            meta={"key": str(self._explaining)},
        )
        yield spread(tabs, notice, width)

    def _tab(self, number: int, name: str) -> Text:
        ink, chosen = self.ink, number == self.chosen
        alert = number == self._explaining and self._inquiry.dropped
        style = ink.strong if chosen else ink.warning if alert else ink.muted
        left, right = ("[", "]") if chosen and not ink.coloured else (" ", " ")
        tab = Text.assemble((f"{left}{number} ", ink.accent), (name + right, style))
        tab.stylize_before(ink.cursor if chosen and ink.coloured else "")
        tab.apply_meta({"key": str(number)})
        return tab

    def _notices(self) -> Iterator[str]:
        """The longest first."""
        dropped, key = self._inquiry.dropped, f"press {self._explaining}"
        if dropped and self.chosen != self._explaining:
            rules = figures.plural(len(dropped), "rule")
            yield f"{rules} you typed left the context at a compaction: {key}"
            yield f"{rules} you typed left the context: {key}"
            yield f"{rules} dropped: {key}"
            yield f"{rules} dropped"
