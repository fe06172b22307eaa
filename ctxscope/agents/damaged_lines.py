"""This module finds the whole records on a line that is not valid JSON.

A client that crashes, or two that write at once, leave runs of NUL bytes, two records with no line
feed between them, or the start of one record ahead of the whole of the next.
"""

import json
import re
from collections.abc import Iterator

_BETWEEN_NULS = re.compile(r"[^\0]+")
_BLANK = re.compile(r"(?:\s|\xef\xbb\xbf)*")
_STRING_OR_BRACE_REVERSED = re.compile(r'"(?:[^"]++|"(?=(?:\\\\)*+\\))*+"|[{}]')
_DECODER = json.JSONDecoder()


def whole_objects(line: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each whole JSON object."""
    text = line.decode("latin-1")  # This keeps each character's offset that of its byte.
    for piece in _BETWEEN_NULS.finditer(text):
        for start, end in _objects_in(piece[0].rstrip("\r\n\t ")):
            yield piece.start() + start, piece.start() + end


def _objects_in(text: str) -> Iterator[tuple[int, int]]:
    position = _after_blanks(text, 0)
    while end := _end_of_object(text, position):
        yield position, end
        position = _after_blanks(text, end)
    start = _start_of_last_object(text)
    # After one of these marks, the object would be a value inside the record that was cut.
    is_a_record = start > position and text[:start].rstrip()[-1] not in ":,["
    if is_a_record and _end_of_object(text, start) == len(text):
        yield start, len(text)


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANK.match(text, position)
    return blanks.end() if blanks else position


def _end_of_object(text: str, start: int) -> int | None:
    try:
        return _DECODER.raw_decode(text, start)[1] if text.startswith("{", start) else None
    except (ValueError, RecursionError):
        return None


def _start_of_last_object(text: str) -> int:
    """Match braces from the end, since the quotes of a record that was cut need not pair up."""
    depth = 0
    for token in _STRING_OR_BRACE_REVERSED.finditer(text[::-1]) if text.endswith("}") else ():
        depth += (token[0] == "}") - (token[0] == "{")
        if not depth:
            return len(text) - token.end()
    return 0
