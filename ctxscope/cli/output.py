"""Results to standard output, warnings to standard error."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ctxscope.cli.flags import Format
from ctxscope.cli.progress import PROGRESS
from ctxscope.model.text import printable
from ctxscope.report.json.build import with_envelope
from ctxscope.report.lines import Lines

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ctxscope.report.blocks import Block, View

_WIDTH_OF_A_PIPE, _NARROWEST, _WIDEST_PROSE = 100, 60, 100


def width() -> int:
    return max(shutil.get_terminal_size((_WIDTH_OF_A_PIPE, 24)).columns, _NARROWEST)


def print_json(fields: Mapping[str, object], warnings: Sequence[str] = ()) -> None:
    print_raw_json(with_envelope(fields, warnings), warnings)


def print_raw_json(value: object, warnings: Sequence[str] = ()) -> None:
    """Escaped to ASCII, so it is the same in any locale and cannot act on a terminal."""
    indent = 2 if sys.stdout.isatty() else None
    print_plain([json.dumps(value, indent=indent).replace("\x7f", "\\u007f"), "\n"], warnings)


def print_plain(texts: Iterable[str], warnings: Sequence[str] = ()) -> None:
    PROGRESS.clear()
    sys.stdout.writelines(texts)
    sys.stdout.flush()
    warn(warnings)


def print_text(renderable: "RenderableType", warnings: Sequence[str] = ()) -> None:
    if isinstance(renderable, Lines) and not _may_be_styled():
        print_plain(renderable.plain(), warnings)
        return
    from rich.console import Console

    PROGRESS.clear()
    console = Console(width=width(), markup=False, emoji=False, highlight=False)
    console.print(renderable, crop=False)
    warn(warnings)


def print_report(
    report: Callable[["View"], Iterable["Block"]],
    format_: Format,
    warnings: Sequence[str],
    *,
    unfold: bool = False,
    notes: Sequence[str] = (),
) -> None:
    from ctxscope.report import markdown, terminal
    from ctxscope.report.blocks import Say, View
    from ctxscope.report.lines import DIM

    if format_ is Format.MARKDOWN:
        print_plain([markdown.render(report(View(unfold=unfold, shared=True)))], warnings)
        return
    view = View(width=min(width(), _WIDEST_PROSE), colour=has_colour(), unfold=unfold)
    blocks = [*(Say(note, DIM) for note in notes), *report(view)]
    print_text(terminal.render(blocks, view.width), warnings)


def _may_be_styled() -> bool:
    return sys.stdout.isatty() or bool(os.environ.keys() & {"FORCE_COLOR", "TTY_COMPATIBLE"})


def has_colour() -> bool:
    if not _may_be_styled():
        return False
    from rich.console import Console

    console = Console()
    return console.color_system is not None and not console.no_color


def warn(warnings: Sequence[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"warning: {printable(warning)}", file=sys.stderr)
