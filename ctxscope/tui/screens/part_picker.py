"""This dialog finds a part by its name or its text."""

from functools import cached_property
from typing import NamedTuple

from rich.text import Text

from ctxscope.model.document import Document, Part
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.shorten import shorten
from ctxscope.tui.pager import fold
from ctxscope.tui.screens.picker import Picker
from ctxscope.tui.widgets.canvas import spread

_LEAD_IN = 16


class PartMatch(NamedTuple):
    part: Part
    words: str = ""
    """These words were found in its text. They are empty if its name matched."""
    offset: int = 0


class PartPicker(Picker[PartMatch]):
    def __init__(self, document: Document) -> None:
        super().__init__(f"Find in turn {document.turn:,}", "A name, or words from the text")
        self._parts = sorted(document.parts, key=lambda part: -part.tokens)
        self.choices.empty = "No part of this turn holds that."

    def on_mount(self) -> None:
        self.relist()

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return [(fold(f"{p.label}\n{p.path or ''}"), fold(p.text)) for p in self._parts]

    def matching(self, words: str) -> list[PartMatch]:
        """List the matches by name and then those by text, with the largest first in each."""
        sought = fold(words)
        named = []
        quoted = []
        for part, (name, text) in zip(self._parts, self._folded, strict=True):
            if sought in name:
                named.append(PartMatch(part))
            elif (offset := text.find(sought)) >= 0:
                quoted.append(PartMatch(part, words, offset))
        count_label = f"{len(named):,} by name · {len(quoted):,} by text"
        self.frame.border_subtitle = count_label if words else numbers.plural(len(named), "part")
        return named + quoted

    def line(self, choice: PartMatch, width: int) -> Text:
        palette, part = self.palette, choice.part
        size = Text(numbers.tokens(part.tokens, part.basis), palette.muted)
        room = width // 3 if choice.words else width - 14
        name = Text(shorten(part.label, room))
        name.highlight_words([self.field.value.strip()], palette.match, case_sensitive=False)
        line = Text.assemble(palette.swatch(part.kind), " ", name)
        if choice.words:
            line.pad_right(room + 4 - line.cell_len)
            line.append_text(self._excerpt(choice, width))
        return spread(line, size, width)

    def _excerpt(self, found: PartMatch, width: int) -> Text:
        text = found.part.text
        earliest = max(found.offset - _LEAD_IN, 0)
        start = max(text.rfind("\n", earliest, found.offset) + 1, earliest)
        excerpt = Text(one_line(text[start : start + width * 4], width), self.palette.muted)
        excerpt.highlight_words([found.words], self.palette.match, case_sensitive=False)
        return excerpt
