"""This module finds the instruction files and the skills in a system prompt.

The client names only imported and scoped files, so the others are matched against the disk.
"""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.copilot.labels import segments
from ctxscope.agents.copilot.labels.segments import BLOCK_END, BLOCK_START, around_instructions
from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.agents.copilot.planning.instruction_files import InstructionFiles
from ctxscope.model.enums import ExtensionType, Kind, Origin
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Segment
from ctxscope.wire.segments import one_string
from ctxscope.workspace.paths import ProjectPaths, is_local
from ctxscope.workspace.tree import Tree

_TOOLS_END = "\n</tools>\n"
_AFTER_FILES = re.compile(
    r"^(?:Here is a list of (?:instruction|nested AGENTS\.md) files|<system_notifications>$)",
    re.MULTILINE,
)
_IMPORT_TAG = re.compile(
    r'\n\n<imported_custom_instruction source="([^"\n]*)"(?:(>\n)| skipped="[^"\n]*" />)'
    r"|\n</imported_custom_instruction>"
)
_SKILL = re.compile(
    r"<skill>\n  <name>([^<]*)</name>\n  <description>[^<]*</description>\n"
    r"  <location>(\w+)</location>\n</skill>\n"
)
_ROW = re.compile(r"^\| [^\n']* \| '([^\n']+)' \| [^\n]*\|$\n?", re.MULTILINE)
_SKILL_ORIGINS = {"builtin": Origin.AGENT, "project": Origin.REPO}


class _File(NamedTuple):
    path: str
    text: str


class _OnDisk(NamedTuple):
    """A new session would load these files."""

    tagged: Sequence[_File] = ()
    bare: Sequence[_File] = ()


class SystemPrompts:
    def __init__(self, paths: ProjectPaths, cwd: str | None) -> None:
        self._paths = paths
        self._cwd = cwd
        self._heads: dict[str, Message] = {}

    def head(self, text: str) -> Message:
        if text not in self._heads:
            pieces = (piece for piece in self._pieces(text) if piece.text)
            self._heads[text] = Message(role="system", segments=tuple(one_string(pieces)))
        return self._heads[text]

    def _pieces(self, text: str) -> Iterator[Segment]:
        tools_end = text.find(_TOOLS_END)
        first_block = text.find(f"\n{BLOCK_START}")
        if tools_end < 0 and first_block < 0:
            yield from _with_skills(text)
            return
        start = first_block + 1 if first_block >= 0 else tools_end + len(_TOOLS_END)
        yield from _with_skills(text[:start])
        blocks = list(_blocks(text, start))
        own_texts = [self._own_text(text[begin:end]) for begin, end in blocks]
        paths = _paths_of(own_texts, self._on_disk.tagged)
        for (begin, end), own, path in zip(blocks, own_texts, paths, strict=True):
            yield around_instructions(text[start:begin])
            for piece in self._with_imports(text[begin:end], path):
                if not piece.text.strip():
                    yield around_instructions(piece.text)
                else:
                    yield piece._replace(file_text=own) if piece.path == path else piece
            start = end
        if blocks:
            yield around_instructions(BLOCK_END)
            start += len(BLOCK_END)
        if after := _AFTER_FILES.search(text, start):
            yield from self._bare_files(text[start : after.start()])
            start = after.start()
        yield from self._with_rows(text[start:])

    def _own_text(self, block: str) -> str:
        pieces = self._with_imports(block, None)
        return "".join(p.text for p in pieces if p.kind is Kind.INSTRUCTIONS and not p.path)

    def _with_imports(self, block: str, path: str | None) -> Iterator[Segment]:
        files, done = [path], 0
        for tag in _IMPORT_TAG.finditer(block):
            yield segments.instruction_file(files[-1], block[done : tag.start()])
            yield around_instructions(tag[0])
            if tag[2]:
                files.append(self._paths.relative(html.unescape(tag[1])))
            elif tag[1] is None and files[1:]:
                files.pop()
            done = tag.end()
        yield segments.instruction_file(files[-1], block[done:])

    def _bare_files(self, text: str) -> Iterator[Segment]:
        """These follow each other with no tags. Text in a tag is the client's own."""
        passed: list[_File] = []
        for file in self._on_disk.bare:
            before, found, rest = text.partition(f"\n{file.text}\n")
            if found and file.text.strip():
                yield _unmatched(f"{before}\n", passed)
                yield segments.instruction_file(file.path, file.text)
                text, passed = f"\n{rest}", []
            else:
                passed.append(file)
        yield _unmatched(text, passed)

    def _with_rows(self, text: str) -> Iterator[Segment]:
        done = 0
        for row in _ROW.finditer(text):
            yield _system("system:table", "Head of a list of files", text[done : row.start()])
            name = segments.scoped_file_name(row[1], self._paths, self._cwd)
            # With the file's path, the row would pass for the file when that is traced.
            yield segments.table_row(name, row[0])._replace(path=None)
            done = row.end()
        yield _system("system:end", "System prompt, after the instructions", text[done:])

    @cached_property
    def _on_disk(self) -> _OnDisk:
        directory = Path(self._cwd or "")
        with suppress(CtxscopeError, OSError, ValueError):
            if is_local(directory) and directory.is_dir():
                files = InstructionFiles(PlanContext(Tree.around(directory), directory))
                return _OnDisk(
                    [_File(file.name, file.text) for file in files.tagged],
                    [_File(file.name, file.text) for file in files.bare],
                )
        return _OnDisk()


def _system(id_: str, label: str, text: str) -> Segment:
    return Segment(id=id_, kind=Kind.SYSTEM, label=label, origin=Origin.AGENT, text=text)


def _with_skills(text: str) -> Iterator[Segment]:
    done = 0
    for skill in _SKILL.finditer(text):
        yield _system("system", "System prompt", text[done : skill.start()])
        entry = segments.listed(ExtensionType.SKILL, html.unescape(skill[1]), None, skill[0])
        origin = _SKILL_ORIGINS.get(skill[2], Origin.USER)
        yield entry._replace(origin=origin, is_built_in=origin is Origin.AGENT)
        done = skill.end()
    label = "System prompt, after the skills" if done else "System prompt"
    yield _system("system:middle" if done else "system", label, text[done:])


def _blocks(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each file that has tags around it."""
    while text.startswith(BLOCK_START, start):
        begin = start + len(BLOCK_START)
        if (end := text.find(BLOCK_END, begin)) < 0:
            return
        yield begin, end
        start = end + len(f"{BLOCK_END}\n\n")


def _paths_of(texts: Sequence[str], files: Sequence[_File]) -> list[str | None]:
    """Files that were edited since are known by their places, if as many are left as texts."""
    by_text = {file.text: file.path for file in reversed(files)}
    paths = [by_text.get(text) for text in texts]
    left = [file.path for file in files if file.path not in paths]
    if len(left) != paths.count(None):
        return paths
    return [path or left.pop(0) for path in paths]


def _unmatched(text: str, candidates: Sequence[_File]) -> Segment:
    if not text.strip():
        return around_instructions(text)
    if text.lstrip().startswith("<") and not text.lstrip().startswith("<!--"):
        return _system("system:added", "System prompt, among the instructions", text)
    return segments.instruction_file(candidates[0].path if len(candidates) == 1 else None, text)
