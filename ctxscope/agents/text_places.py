"""The cache holds no conversation text, so it notes where in a log a line of that text stands."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

import orjson

from ctxscope.agents.jsonl import ByteRange, start_of
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import parse

_BYTES_SEARCHED = 4 << 20
_PLACES_TRIED = 200
_REST_OF_A_STRING = re.compile(rb'(?:[^"\\]|\\u[0-9a-fA-F]{4}|\\[^u]){0,1000}')


def find_line(log: Path, line: str) -> ByteRange | None:
    """Find a place near the start of a log from which `read_line` gives exactly this line."""
    opening = re.escape(orjson.dumps(line.removesuffix("…").partition(" ")[0])[1:-1])
    content = start_of(log, _BYTES_SEARCHED)
    for found in islice(re.finditer(opening, content), _PLACES_TRIED):
        rest = _REST_OF_A_STRING.match(content, found.start())
        if rest and _decoded(rest[0], len(line)) == line:
            return rest.start(), len(rest[0])
    return None


def read_line(log: Path, place: ByteRange, length: int) -> str | None:
    with suppress(OSError), log.open("rb", 0) as file:
        file.seek(place[0])
        return _decoded(file.read(place[1]), length)
    return None


def _decoded(inside_a_string: bytes, length: int) -> str | None:
    with suppress(ValueError):
        return one_line(well_formed(parse(b'"%b"' % inside_a_string)), length)
    return None
