"""This module compares the versions of clients."""

import re
from functools import lru_cache
from typing import NamedTuple

_VERSION = re.compile(r"\d{1,9}(?:\.\d{1,9}){1,3}")


class Since(NamedTuple):
    """A client has behaved in some way since a version."""

    first_seen: str
    last_absent: str = ""
    """It did not yet do so in this version. The versions in between were not tried."""

    def holds(self, version: str) -> bool:
        """A log that names no version is taken to come from the newest client."""
        return not numbers(version) or numbers(version) >= numbers(self.first_seen)


@lru_cache(maxsize=1024)
def numbers(version: str) -> tuple[int, ...]:
    found = _VERSION.match(version)
    return tuple(map(int, found[0].split("."))) if found else ()


def plain_version(version: str) -> str | None:
    """Return just the numbers of a version, which are safe to print anywhere."""
    return ".".join(map(str, numbers(version))) or None
