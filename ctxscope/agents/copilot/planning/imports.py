"""This module puts the file that an `@path` names after it, as the client does."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.copilot import facts
from ctxscope.agents.copilot.labels import segments
from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.model.segment import Segment
from ctxscope.model.setup import LoadIssueKind

_CODE_OR_MENTION = re.compile(
    r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|(?<![^\s(\[\"'])@([^\s`]+)",
    re.MULTILINE | re.DOTALL,
)
_PUNCTUATION = ".,;:!?)]\"'"
_DOCUMENTS = (".md", ".mdc", ".mdx", ".txt", ".rst")
"""Any other mention that names no file may well be a person or a package."""


def mentions(text: str) -> Iterator[tuple[str, int]]:
    """Yield each path outside code, and the offset of its end."""
    for found in _CODE_OR_MENTION.finditer(text):
        path = (found[2] or "").rstrip(_PUNCTUATION)
        if ("." in path or "/" in path) and "\0" not in path:
            yield path, found.start(2) + len(path)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


class Importer:
    """This expands one file. Within it, no file is imported twice."""

    def __init__(self, context: PlanContext, file: Path) -> None:
        self._context = context
        self._file = file
        self._seen = {context.tree.resolve(file)}
        root = context.tree.root
        self._boundary = root if file.is_relative_to(root) else file.parent

    def pieces(self, text: str) -> list[Segment]:
        return [piece for piece in self._expand(self._file, text, 0) if piece.text]

    def _expand(self, file: Path, text: str, depth: int) -> Iterator[Segment]:
        context = self._context
        own = segments.instruction_file(context.name(file), "")._replace(file_text=text)
        done = 0
        for mention, end in mentions(text):
            target = Path(os.path.normpath(file.parent / mention))
            if fault := self._fault(mention, target, depth):
                if mention.endswith(_DOCUMENTS) or context.tree.is_file(target):
                    cause, why = fault
                    line = line_at(text, end)
                    context.issue(cause, file, f"@{mention} {why}", line=line, subject=mention)
                continue
            yield own._replace(text=text[done:end])
            yield from self._imported(target, depth + 1)
            done = end
        yield own._replace(text=text[done:])

    def _fault(self, mention: str, target: Path, depth: int) -> tuple[LoadIssueKind, str] | None:
        tree = self._context.tree
        if mention.startswith(("/", "~")) or not target.is_relative_to(self._boundary):
            return LoadIssueKind.SKIPPED, "is not imported: only a relative path in the project is"
        if not tree.is_file(target):
            return LoadIssueKind.BROKEN_IMPORT, "names no file, so nothing is imported"
        real, boundary = tree.resolve(target), tree.resolve(self._boundary)
        if real and boundary and not real.is_relative_to(boundary):
            return LoadIssueKind.SKIPPED, "is not imported: it is a link out of the project"
        if depth >= facts.DEEPEST_IMPORT and real not in self._seen:
            return LoadIssueKind.BROKEN_IMPORT, f"is over {facts.DEEPEST_IMPORT} imports deep"
        return None

    def _imported(self, file: Path, depth: int) -> Iterator[Segment]:
        tree = self._context.tree
        source = tree.path_in_prompt(file)
        if depth > facts.DEEPEST_IMPORT:
            return
        if (real := tree.resolve(file)) in self._seen:
            yield segments.around_instructions(segments.IMPORT_SKIPPED.format(source))
            return
        self._seen.add(real)
        text = (self._context.text(file) or "").rstrip()
        yield segments.around_instructions(segments.IMPORT_START.format(source))
        yield from self._expand(file, text, depth)
        yield segments.around_instructions(segments.IMPORT_END)
