"""This module copies text through the terminal, which also works over SSH."""

from collections.abc import Sequence
from typing import Any

from textual.app import App

from ctxscope.model.document import Part
from ctxscope.model.text import one_line, printable
from ctxscope.report import numbers


def copy_parts(app: App[Any], parts: Sequence[Part], name: str) -> None:
    # What is copied gets pasted into terminals, so it is made as harmless as what is shown.
    text = printable("\n\n".join(part.text for part in parts if part.text))
    if text:
        app.copy_to_clipboard(text)
    size = numbers.plural(len(text), "character")
    app.notify(f"Copied {size} of {one_line(name)}" if text else "No text to copy", markup=False)


def copy_as_instruction(app: App[Any], words: str) -> None:
    """Copy words as one list item for an instruction file, where they outlast any compaction."""
    if not words:
        app.notify("Choose a message or a rule first")
        return
    app.copy_to_clipboard(printable(f"- {' '.join(words.split())}\n"))
    app.notify("Copied as one line. Paste it into your instruction file, where it will last.")
