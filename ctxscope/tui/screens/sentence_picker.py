"""This dialog asks for a sentence or a path."""

from collections.abc import Sequence

from rich.text import Text

from ctxscope.analysis.matching import key_of
from ctxscope.model.text import one_line
from ctxscope.tui.screens.picker import Picker


class SentencePicker(Picker[str]):
    def __init__(self, title: str, placeholder: str, offered: Sequence[str]) -> None:
        super().__init__(title, placeholder)
        self._offered = [*dict.fromkeys(filter(None, offered))]
        self.frame.border_subtitle = "enter choose · esc close"

    def on_mount(self) -> None:
        self.relist()

    def matching(self, words: str) -> list[str]:
        """Return what was typed, then the offers that hold it."""
        sought = key_of(words)
        offers = [offer for offer in self._offered if sought in key_of(offer) and offer != words]
        return [words, *offers] if sought else offers

    def line(self, choice: str, width: int) -> Text:
        typed = choice == self.field.value.strip()
        return Text(one_line(choice, max(width, 2)), self.palette.strong if typed else "")
