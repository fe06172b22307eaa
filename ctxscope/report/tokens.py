"""The counts of loose files, and their text cut into tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ctxscope.model.text import one_line, printable
from ctxscope.model.vocabulary import Basis
from ctxscope.report import figures
from ctxscope.tokens.tally import STANDARD_INPUT, Tally

# Both colours are set, so that pieces read the same on light and dark terminals.
_PIECE_STYLES = ("#101418 on #a9d3f5", "#101418 on #f7cf9f", "#101418 on #bfe3ae")
_SEPARATOR = "│"
_NO_TEXT = "∅"
_WHITESPACE_SIGNS = str.maketrans({"\n": "↵\n", "\t": "→"})


def source_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else one_line(path, 1000)


@dataclass(frozen=True, slots=True)
class TallyView:
    tally: Tally

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        tally = self.tally
        coloured = console.color_system is not None and not console.no_color
        total = figures.tokens(tally.total, tally.basis)
        for file in tally.files:
            if len(tally.files) > 1:
                count = figures.tokens(file.tokens, tally.basis).rjust(len(total))
                yield Text(f"{count}  {source_name(file.path)}")
            if file.pieces:
                yield _painted(file.pieces) if coloured else _separated(file.pieces)
                yield Text()
        yield Text.assemble(
            (f"{total} token{'' if tally.total == 1 else 's'}", "bold"),
            f" in {_subject(tally)}",
            (f" · {tally.basis} · {one_line(tally.tokenizer, 1000)}", "dim"),
        )
        yield from (Text(note, "dim") for note in notes(tally))
        if any("" in (file.pieces or ()) for file in tally.files):
            yield Text(
                f"{_NO_TEXT} is a token that marks what follows, or holds part of it.", "dim"
            )


def _subject(tally: Tally) -> str:
    if len(tally.files) == 1:
        return source_name(tally.files[0].path)
    return figures.plural(len(tally.files), "file")


def notes(tally: Tally) -> Iterator[str]:
    if tally.free_line_break:
        yield "A final line break is free: Claude's message frame absorbs it."
    if tally.illustrative and any(file.pieces for file in tally.files):
        if tally.basis is Basis.ESTIMATED:
            yield "The pieces are illustrative: they are the stand-in's, before scaling."
        else:
            yield "The pieces are illustrative: Claude's real boundaries are not published."


def _painted(pieces: Sequence[str]) -> Text:
    text = Text.assemble(*zip(map(_visible, pieces), cycle(_PIECE_STYLES)))
    text.remove_suffix("\n")
    return text


def _separated(pieces: Sequence[str]) -> Text:
    return Text(_SEPARATOR.join(map(_visible, pieces)).removesuffix("\n"))


def _visible(piece: str) -> str:
    return printable(piece).translate(_WHITESPACE_SIGNS) or _NO_TEXT
