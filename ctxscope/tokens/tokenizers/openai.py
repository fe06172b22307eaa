"""This module counts with OpenAI's vocabularies, using tiktoken and the files in `data/`."""

import binascii
import hashlib
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import well_formed
from ctxscope.tokens.tokenizers import oversize
from ctxscope.tokens.tokenizers.base import TAGS, Edges, decode_pieces

if TYPE_CHECKING:
    import tiktoken


class Definition(NamedTuple):
    """tiktoken defines an encoding by these. Its own constructors would download the ranks."""

    sha256: str
    pattern: str
    specials: Mapping[str, int]


_LEAD = r"[^\r\n\p{L}\p{N}]?"

_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"

_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"


DEFINITIONS = {
    "o200k_base": Definition(
        sha256="446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        pattern=(
            rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
            r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
        ),
        specials={"<|endoftext|>": 199999, "<|endofprompt|>": 200018},
    ),
    "cl100k_base": Definition(
        sha256="223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        pattern=(
            r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
            r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
        ),
        specials={
            "<|endoftext|>": 100257,
            "<|fim_prefix|>": 100258,
            "<|fim_middle|>": 100259,
            "<|fim_suffix|>": 100260,
            "<|endofprompt|>": 100276,
        },
    ),
}

RANKS_FOLDER = Path(__file__).with_name("data")


# tiktoken's pattern matcher panics on about a million whitespace characters in a row.
_LONGEST_RUN = 100_000

_OVERLONG_RUN = re.compile(rf"(?<!\s)\s{{{_LONGEST_RUN + 1},}}")


class OpenAIEncoder:
    def __init__(self, name: str) -> None:
        self._name = name
        self._definition = DEFINITIONS[name]
        self.identity = f"tiktoken {self._definition}"

    def caveat(self, text: str) -> str | None:
        if (sampled := oversize.caveat(text)) or not _cuts(text):
            return sampled
        return (
            f"A run of over {_LONGEST_RUN:,} whitespace characters was counted in slices, "
            "so its count is approximate."
        )

    def count(self, text: str) -> int:
        return oversize.bounded(lambda sample: len(self._encode(sample)), text)

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        # OpenAI's tags are special tokens, and nothing merges with those.
        return self.count(text)

    def split(self, text: str) -> list[str]:
        return decode_pieces(self._encoding.decode_tokens_bytes(self._encode(text)))

    def _encode(self, text: str) -> list[int]:
        text = well_formed(text)
        ids: list[int] = []
        for start, end in pairwise([0, *_cuts(text), len(text)]):
            ids += self._encoding.encode_ordinary(text[start:end])
        return ids

    @cached_property
    def _encoding(self) -> "tiktoken.Encoding":
        import tiktoken

        return tiktoken.Encoding(
            self._name,
            pat_str=self._definition.pattern,
            mergeable_ranks=_ranks(self._name),
            special_tokens=dict(self._definition.specials),
        )


def _cuts(text: str) -> list[int]:
    """Return where to slice a text so that no slice holds an overlong run of whitespace."""
    if len(text) <= _LONGEST_RUN:
        return []
    return [
        cut
        for run in _OVERLONG_RUN.finditer(text)
        for cut in range(run.start() + _LONGEST_RUN, run.end(), _LONGEST_RUN)
    ]


def _ranks(name: str) -> dict[bytes, int]:
    import gzip
    import zlib

    path = RANKS_FOLDER / f"{name}.tiktoken.gz"
    damaged = CtxscopeError(f"{path} is missing or damaged. Install ctxscope again.")
    try:
        listing = gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error) as error:
        raise damaged from error
    if hashlib.sha256(listing).hexdigest() != DEFINITIONS[name].sha256:
        raise damaged
    fields = listing.split()
    return dict(zip(map(binascii.a2b_base64, fields[::2]), map(int, fields[1::2]), strict=True))
