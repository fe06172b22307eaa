"""This module counts loose texts, for the `tokens` command."""

from collections.abc import Iterable
from dataclasses import dataclass

from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import well_formed
from ctxscope.tokens.tokenizers.base import Tokenizer
from ctxscope.tokens.tokenizers.select import CLAUDE_NAMES

STANDARD_INPUT = "-"
_LONGEST_SPLIT = 200_000


@dataclass(frozen=True, slots=True, kw_only=True)
class FileCount:
    path: str
    tokens: int
    pieces: tuple[str, ...] | None
    """This is None unless the pieces were asked for."""


@dataclass(frozen=True, slots=True, kw_only=True)
class FileCounts:
    tokenizer: str
    basis: Basis
    files: tuple[FileCount, ...]
    illustrative: bool
    """The model's own tokens may be cut elsewhere than the pieces are."""
    free_line_break: bool
    """Some text ends in a line break that Claude's message frame absorbs."""
    caveats: tuple[str, ...]

    @property
    def total(self) -> int:
        return sum(file.tokens for file in self.files)


def count_files(
    texts: Iterable[tuple[str, str]], tokenizer: Tokenizer, *, split: bool
) -> FileCounts:
    """Count each `(path, text)`."""
    estimated = tokenizer.basis is Basis.ESTIMATED
    reconstructed = tokenizer.name in CLAUDE_NAMES
    files = []
    sampled: list[str] = []
    free_line_break = False
    for path, text in texts:
        if split and len(text) > _LONGEST_SPLIT:
            raise CtxscopeError(
                f"--split shows at most {_LONGEST_SPLIT:,} characters, and was given {len(text):,}."
            )
        pieces = tuple(tokenizer.split(text)) if split else None
        files.append(FileCount(path=well_formed(path), tokens=tokenizer.count(text), pieces=pieces))
        sampled += filter(None, [tokenizer.caveat(text)])
        free_line_break |= reconstructed and not estimated and _ends_for_free(text, tokenizer)
    return FileCounts(
        tokenizer=tokenizer.name,
        basis=Basis.ESTIMATED if sampled else tokenizer.basis,
        files=tuple(files),
        illustrative=reconstructed or estimated,
        free_line_break=free_line_break,
        caveats=(*tokenizer.caveats, *dict.fromkeys(sampled)),
    )


def _ends_for_free(text: str, tokenizer: Tokenizer) -> bool:
    breaks = text[len(text.rstrip("\n")) :]
    return bool(breaks) and tokenizer.count(f"a{breaks}") == tokenizer.count("a")
