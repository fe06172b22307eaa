"""This module finds the earlier request that each one grew from, in one pass."""

import hashlib
import json
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()


def item_digest(item: Json) -> str:
    """Harnesses move their cache breakpoint on every turn, which changes nothing that is read."""
    if "content" not in item:
        return digest(item)
    content = [
        {key: value for key, value in block.items() if key != "cache_control"}
        for block in anthropic.blocks(item["content"])
    ]
    return digest({**item, "content": content})


class ParentFinder:
    def __init__(self) -> None:
        self._by_whole: dict[int, int] = {}
        self._by_ending: dict[tuple[str, str], int] = {}

    def add(self, turn: int, digests: Sequence[str]) -> int | None:
        """Return the longest earlier request that this one starts with, or the latest of equals.

        A harness that trims or edits its history leaves only the parent's end in place, so a
        request whose last two messages are here counts too.
        """
        prefixes = list(
            accumulate(digests, lambda so_far, next_digest: hash((so_far, next_digest)), initial=0)
        )
        endings = [("", ""), ("", ""), *pairwise(digests)]
        candidates = (
            self._by_whole.get(prefixes[length]) or self._by_ending.get(endings[length])
            for length in range(len(digests), 0, -1)
        )
        parent = next(filter(None, candidates), None)
        self._by_whole[prefixes[-1]] = turn
        if len(digests) > 1:
            self._by_ending[endings[-1]] = turn
        return parent
