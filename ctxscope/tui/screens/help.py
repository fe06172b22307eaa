"""The help lists the keys, and explains the words on the screen."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ctxscope.report.palette import KIND_STYLES
from ctxscope.tui import keys
from ctxscope.tui.screens.info_dialog import InfoDialog
from ctxscope.tui.theme import Palette

_NARROWEST_FOR_TWO_COLUMNS = 100
_MOUSE = "Click a turn, a row, the map or a hint. Click the chosen row again to open it."


_WORDS = {
    "turn": "one request to the model",
    "context": "everything that the model received on a turn",
    "window": "the most tokens that a context can hold",
    "token": "a piece of a word, which is what a provider bills",
    "part": "one labelled piece of the context, such as a file",
    "kind": "what a part holds; the kinds are listed below",
    "peak": "the largest context of a session",
    "compaction": "the agent replaces the conversation with a summary",
    "rule": "a sentence that tells the agent what to do or avoid",
    "likely rule": "a typed sentence that reads as one; it may not be",
    "lost": "no word-for-word copy is left, though a paraphrase may be",
    "dilution": "how far back a rule is, and how much surrounds it",
    "cache miss": "a turn paid the full price for text that had been cached",
    "pause": "twenty minutes or more between turns",
    "API prices": "what the tokens would cost without a subscription",
    "unseen head": "the system prompt and tools, where a log lacks them",
    "subagent": "a session that the agent started, with its own context",
    "repo view": "the first request, predicted from the project's files",
    "rebuilt": "put together from the log, but not proven exact",
    "reported": "a figure from the provider; ctxscope counts the others",
    "~": "an estimate",
}


class Help(InfoDialog):
    def __init__(self) -> None:
        super().__init__("Keys and words")

    def contents(self, palette: Palette) -> RenderableType:
        groups = list(keys.HELP)
        wide = self.app.size.width >= _NARROWEST_FOR_TWO_COLUMNS
        half = len(groups) // 2
        table = Table.grid(padding=(0, 2), expand=True)
        columns = (groups[:half], groups[half:]) if wide else (groups,)
        table.add_row(*(_column(column, palette) for column in columns))
        return Group(table, Text(_MOUSE, palette.muted), Text(), _words(palette))


def _words(palette: Palette) -> Text:
    kinds = {style.name: style.meaning for style in KIND_STYLES.values()}
    text = Text.assemble(("Words", palette.strong))
    for word, meaning in (_WORDS | kinds).items():
        text.append(f"\n{word:<16}", palette.accent).append(meaning)
    return text


def _column(groups: Iterable[str], palette: Palette) -> Text:
    text = Text()
    for group in groups:
        text.append(f"{group}\n", palette.strong)
        for key in keys.HELP[group]:
            if key.tooltip:
                text.append(f"{key.key_display:<10}", palette.accent).append(f"{key.tooltip}\n")
        text.append("\n")
    return text[:-1]
