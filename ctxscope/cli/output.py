"""This module prints results to standard output, and warnings to standard error."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ctxscope.cli.progress import PROGRESS
from ctxscope.model.text import printable
from ctxscope.report.blocks import Block, Paragraph, RenderOptions
from ctxscope.report.json.build import with_envelope
from ctxscope.report.palette import Tone

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_WIDTH_OF_A_PIPE = 100
_NARROWEST = 60


class OutputFormat(Enum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()


class Source(Protocol):
    """The report is about this, which the user named or left to be chosen."""

    @property
    def notices(self) -> Sequence[str]: ...

    @property
    def short_ref(self) -> str: ...


class OutputOptions(NamedTuple):
    format: OutputFormat = OutputFormat.TEXT
    show_all: bool = False


def emit(
    output: OutputOptions,
    to_json: Callable[[], Mapping[str, object]],
    to_blocks: Callable[[RenderOptions], Iterable[Block]],
    warnings: Sequence[str] = (),
    source: Source | None = None,
) -> None:
    """Print a result in the chosen format. Only that format's builder is called."""
    if output.format is OutputFormat.JSON:
        print_json(with_envelope(to_json(), warnings), warnings)
        return
    notices, ref = (source.notices, source.short_ref) if source else ((), "")
    blocks: list[Block] = [Paragraph(notice, Tone.MUTED) for notice in notices]
    blocks += to_blocks(RenderOptions(output.show_all, ref))
    if output.format is OutputFormat.MARKDOWN:
        from ctxscope.report.render import markdown

        print_plain([markdown.render(blocks)], warnings)
    else:
        print_blocks(blocks, warnings)


def print_blocks(blocks: Iterable[Block], warnings: Sequence[str] = ()) -> None:
    from ctxscope.report.render import terminal

    if not _may_be_styled():  # This spares a pipe the import of rich's console.
        print_plain(terminal.render(blocks, _width()).plain(), warnings)
        return
    console = _console()
    has_colour = console.color_system is not None and not console.no_color
    print_styled(terminal.render(blocks, _width(), has_colour=has_colour))
    warn(warnings)


def print_styled(renderable: "RenderableType") -> None:
    PROGRESS.clear()
    _console().print(renderable, crop=False)


def print_json(value: object, warnings: Sequence[str] = ()) -> None:
    """JSON is escaped to ASCII, so it is the same in any locale and cannot act on a terminal."""
    indent = 2 if sys.stdout.isatty() else None
    print_plain([json.dumps(value, indent=indent).replace("\x7f", "\\u007f"), "\n"], warnings)


def print_plain(texts: Iterable[str], warnings: Sequence[str] = ()) -> None:
    PROGRESS.clear()
    sys.stdout.writelines(texts)
    sys.stdout.flush()
    warn(warnings)


def warn(warnings: Sequence[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"warning: {printable(warning)}", file=sys.stderr)


def _width() -> int:
    return max(shutil.get_terminal_size((_WIDTH_OF_A_PIPE, 24)).columns, _NARROWEST)


def _may_be_styled() -> bool:
    return sys.stdout.isatty() or bool(os.environ.keys() & {"FORCE_COLOR", "TTY_COMPATIBLE"})


def _console() -> "Console":
    from rich.console import Console

    return Console(width=_width(), markup=False, emoji=False, highlight=False)
