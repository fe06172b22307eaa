"""Codex joins its AGENTS.md files into one text. This module joins them, and splits them again."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment

OPENING = "# AGENTS.md instructions"
NAME = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"

_SEPARATOR = "\n\n--- project-doc ---\n\n"
_BODY = re.compile(
    r"<(?:INSTRUCTIONS|user_instructions)>\n(?:These AGENTS\.md instructions replace .*\n\n)?"
    r"((?s:.*))\n</(?:INSTRUCTIONS|user_instructions)>\s*\Z"
)


class InstructionFile(NamedTuple):
    path: str
    origin: Origin
    text: str
    """This is the text as it was sent, so it may be cut short."""
    saved: str | None = None


def joined(files: Sequence[InstructionFile], directory: str) -> str:
    own = [file.text for file in files if file.origin is Origin.USER]
    project = "\n\n".join(file.text for file in files if file.origin is Origin.REPO)
    body = _SEPARATOR.join(filter(None, [*own, project]))
    return f"{OPENING} for {directory}\n\n<INSTRUCTIONS>\n{body}\n</INSTRUCTIONS>"


def split_by_file(text: str, files: Sequence[InstructionFile]) -> list[Segment]:
    """Split the joined text, which names no file, by matching the files that are on disk.

    Text that matches none goes to the one file that could stand there, else to none.
    """
    body = _BODY.search(text)
    if not body:
        return [_wrapper_segment(text)]
    start, end = body.span(1)
    split = text.find(_SEPARATOR, start, end)
    own = [file for file in files if file.origin is Origin.USER]
    project = [file for file in files if file.origin is Origin.REPO]
    if split >= 0:
        found = [*_match(text, start, split, own, Origin.USER)]
        found += _match(text, split + len(_SEPARATOR), end, project, Origin.REPO)
    else:
        is_own = bool(own) and body[1].strip() == own[0].text
        found = list(
            _match(text, start, end, *((own, Origin.USER) if is_own else (project, Origin.REPO)))
        )
    segments = []
    position = 0
    for at, segment in found:
        segments += [_wrapper_segment(text[position:at]), segment]
        position = at + len(segment.text)
    return [segment for segment in (*segments, _wrapper_segment(text[position:])) if segment.text]


def _match(
    text: str, start: int, end: int, files: Sequence[InstructionFile], origin: Origin
) -> Iterator[tuple[int, Segment]]:
    unmatched: list[InstructionFile] = []
    for file in files:
        at = _find_whole(text, file.text.strip(), start, end)
        if at < 0:
            unmatched.append(file)
            continue
        yield from _unmatched_text(text, start, at, unmatched, origin, alone=False)
        yield at, _segment(file)
        start = at + len(file.text.strip())
        unmatched = []
    yield from _unmatched_text(text, start, end, unmatched, origin, alone=not files)


def _find_whole(text: str, wanted: str, start: int, end: int) -> int:
    """Find where a file's text stands as a file does, between blank lines."""
    at = text.find(wanted, start, end)
    before = text[start:at]
    after = text[at + len(wanted) : end]
    opens = not before.strip() or before.rstrip(" \t").endswith("\n\n")
    closes = not after.strip() or after.lstrip(" \t\r").replace("\r", "").startswith("\n\n")
    return at if at >= 0 and opens and closes else -1


def _unmatched_text(
    text: str,
    start: int,
    end: int,
    candidates: list[InstructionFile],
    origin: Origin,
    *,
    alone: bool,
) -> Iterator[tuple[int, Segment]]:
    rest = text[start:end].strip()
    if not rest:
        return
    if len(candidates) == 1:
        path = candidates[0].path
    elif alone:
        path = NAME if origin is Origin.REPO else f"~/.codex/{NAME}"
    else:
        path = ""
    yield text.index(rest, start), _segment(InstructionFile(path, origin, rest))


def _segment(file: InstructionFile) -> Segment:
    return Segment(
        id=f"file:{file.path}",
        kind=Kind.INSTRUCTIONS,
        label=file.path or f"{NAME} text that matches no file on disk",
        path=file.path or None,
        origin=file.origin,
        text=file.text.strip(),
        file_text=file.saved,
    )


def _wrapper_segment(text: str) -> Segment:
    label = "Around instruction files"
    return Segment(
        id="instructions", kind=Kind.REMINDERS, label=label, origin=Origin.AGENT, text=text
    )
