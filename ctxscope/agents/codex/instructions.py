"""The AGENTS.md files that Codex joins into one text, and the cap that they share."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.codex.settings import Settings
from ctxscope.model.segment import Segment
from ctxscope.model.setup import Cause, Note
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Kind, Origin
from ctxscope.wire.values import as_count, as_texts
from ctxscope.workspace import markdown
from ctxscope.workspace.tree import Tree

OPENING = "# AGENTS.md instructions"
NAME, OVERRIDE = "AGENTS.md", "AGENTS.override.md"

_SEPARATOR = "\n\n--- project-doc ---\n\n"
_USUAL_CAP = 32_768
_HEADINGS_NAMED = 6
_BODY = re.compile(
    r"<(?:INSTRUCTIONS|user_instructions)>\n(?:These AGENTS\.md instructions replace .*\n\n)?"
    r"((?s:.*))\n</(?:INSTRUCTIONS|user_instructions)>\s*\Z"
)


class File(NamedTuple):
    path: str
    origin: Origin
    text: str
    """As sent, so perhaps cut short."""
    saved: str | None = None


def load(tree: Tree, settings: Settings) -> tuple[list[File], list[Note]]:
    """The user's own file, which has no cap, then one file a folder from the root down."""
    files, notes = list(_users(tree, settings))[:1], list[Note]()
    cap = as_count(settings.values.get("project_doc_max_bytes", _USUAL_CAP))
    names = [OVERRIDE, NAME, *as_texts(settings.values.get("project_doc_fallback_filenames"))]
    left = cap
    for folder in settings.folders:
        present = [folder / name for name in dict.fromkeys(names) if tree.is_file(folder / name)]
        if not present:
            continue
        path, content = tree.name(present[0]), tree.read_bytes(present[0]) or b""
        notes += _shadowed(tree, present)
        saved, sent = content.decode(errors="replace"), content[:left].decode(errors="replace")
        if settings.trust == "untrusted":
            message = "is not loaded, as the project is marked untrusted"
            notes.append(Note(cause=Cause.SKIPPED, path=path, message=message, unsent=saved))
            continue
        if len(content) > left and saved.strip():
            notes.append(_cut(path, saved, sent, len(content) - left, cap))
        if sent.strip():
            files.append(File(path, Origin.REPO, sent, saved))
            left = max(left - len(content), 0)
    return files, notes


def joined(files: Sequence[File], directory: Path) -> str:
    own = [file.text for file in files if file.origin is Origin.USER]
    project = "\n\n".join(file.text for file in files if file.origin is Origin.REPO)
    body = _SEPARATOR.join(filter(None, [*own, project]))
    return f"{OPENING} for {directory}\n\n<INSTRUCTIONS>\n{body}\n</INSTRUCTIONS>"


def credit(text: str, files: Sequence[File]) -> list[Segment]:
    """Split the joined text, which names no file, by matching the files that are on disk.

    Text that matches none goes to the one file that could stand there, else to none.
    """
    body = _BODY.search(text)
    if not body:
        return [_around(text)]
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
    segments, position = [], 0
    for at, segment in found:
        segments += [_around(text[position:at]), segment]
        position = at + len(segment.text)
    return [segment for segment in (*segments, _around(text[position:])) if segment.text]


def _match(
    text: str, start: int, end: int, files: Sequence[File], origin: Origin
) -> Iterator[tuple[int, Segment]]:
    unmatched: list[File] = []
    for file in files:
        at = _find_whole(text, file.text.strip(), start, end)
        if at < 0:
            unmatched.append(file)
            continue
        yield from _rest(text, start, at, unmatched, origin, alone=False)
        yield at, _segment(file)
        start, unmatched = at + len(file.text.strip()), []
    yield from _rest(text, start, end, unmatched, origin, alone=not files)


def _find_whole(text: str, wanted: str, start: int, end: int) -> int:
    """Where a file's text stands as a file does, between blank lines."""
    at = text.find(wanted, start, end)
    before, after = text[start:at], text[at + len(wanted) : end]
    opens = not before.strip() or before.rstrip(" \t").endswith("\n\n")
    closes = not after.strip() or after.lstrip(" \t\r").replace("\r", "").startswith("\n\n")
    return at if at >= 0 and opens and closes else -1


def _rest(
    text: str, start: int, end: int, candidates: list[File], origin: Origin, *, alone: bool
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
    yield text.index(rest, start), _segment(File(path, origin, rest))


def _segment(file: File) -> Segment:
    return Segment(
        id=f"file:{file.path}",
        kind=Kind.INSTRUCTIONS,
        label=file.path or f"{NAME} text that matches no file on disk",
        path=file.path or None,
        origin=file.origin,
        text=file.text.strip(),
        file_text=file.saved,
    )


def _around(text: str) -> Segment:
    label = "Around instruction files"
    return Segment(
        id="instructions", kind=Kind.REMINDERS, label=label, origin=Origin.AGENT, text=text
    )


def _users(tree: Tree, settings: Settings) -> Iterator[File]:
    for name in (OVERRIDE, NAME):
        if text := (tree.read(settings.home / name) or "").strip():
            yield File(tree.name(settings.home / name), Origin.USER, text)


def _shadowed(tree: Tree, present: list[Path]) -> Iterator[Note]:
    for hidden in present[1:]:
        if tree.resolve(hidden) != tree.resolve(present[0]):
            yield Note(
                cause=Cause.SHADOWED,
                path=tree.name(hidden),
                message=f"is not loaded, as {present[0].name} is beside it",
                unsent=tree.read(hidden) or "",
            )


def _cut(path: str, saved: str, sent: str, excess: int, cap: int) -> Note:
    """Names the line and the headings from which the file's rules fall off the end."""
    line = sent.count("\n") + 1
    lost = [s.title for s in markdown.sections(saved) if s.level and s.last_line >= line]
    named = ", ".join(one_line(title, 40) for title in lost[:_HEADINGS_NAMED])
    more = f" and {len(lost) - _HEADINGS_NAMED} more" if len(lost) > _HEADINGS_NAMED else ""
    what = f"loses its last {excess:,} bytes" if sent else "is left out whole"
    return Note(
        cause=Cause.CUT,
        path=path,
        line=line,
        message=f"{what}, as the project's files share {cap:,} bytes"
        + (f"; that cuts {named}{more}" if lost else ""),
        unsent="".join(markdown.lines(saved)[line - 1 :]),
    )
