"""This module finds GEMINI.md files as the client does, and writes their imports in."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from ctxscope.agents.gemini_cli.planning.context import PlanContext
from ctxscope.agents.planning import one_or_many
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.workspace.tree import LARGEST_FILE

_DEEPEST_IMPORT = 5
_MOST_IMPORTS = 20_000
_CODE = re.compile(r"(`+).*?\1", re.DOTALL)
_IMPORT = re.compile(r"(?<![^ \t\r\n])@([./A-Za-z][^ \t\r\n]*)")
_SPACE = " \t\r\n\v\f\xa0\ufeff"


class Loader:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._tree = context.tree
        self._texts: dict[Path, str] = {}
        self._imports = 0
        self.imported: set[Path | None] = set()
        given = one_or_many(context.settings.value("context", "fileName"))
        # The setting adds names. It never takes the usual one away.
        self.names = list(dict.fromkeys(filter(None, [*map(str.strip, given), "GEMINI.md"])))

    @cached_property
    def users(self) -> list[Path]:
        home = self._context.home
        return self._in([home / ".gemini"], ()) if home else []

    @cached_property
    def at_start(self) -> list[Path]:
        """List the files from the git root to the start, sorted as text and not by depth."""
        return sorted(self._in(self._tree.down_to(self._context.directory), self.users), key=str)

    def on_touching(self, folder: Path, sent: Iterable[Path] = ()) -> list[Path]:
        if not folder.is_relative_to(self._context.directory):
            return []
        return self._in(self._tree.down_to(folder), [*self.users, *self.at_start, *sent])

    def blocks(self, files: Iterable[Path]) -> str:
        named = ((self._context.tree.path_in_prompt(file), self.text(file)) for file in files)
        return "\n\n".join(
            f"--- Context from: {name} ---\n{text}\n--- End of Context from: {name} ---"
            for name, text in named
            if text
        )

    def text(self, file: Path) -> str:
        if file not in self._texts:
            self._imports = 0
            self._texts[file] = self._with_imports(file, ()).strip(_SPACE)
        return self._texts[file]

    def _in(self, folders: Iterable[Path], loaded: Iterable[Path]) -> list[Path]:
        """A file that links to one already found is not loaded twice."""
        seen = set(map(self._tree.resolve, loaded))
        found = []
        for file in (folder / name for folder in folders for name in self.names):
            if self._tree.is_file(file) and (real := self._tree.resolve(file)) not in seen:
                seen.add(real)
                found.append(file)
        return found

    def _with_imports(self, file: Path, chain: tuple[Path, ...]) -> str:
        """`chain` is the imports that led here. The first file is not among them."""
        text = self._tree.read(file) or ""
        pieces = []
        done = 0
        size = 0
        for found in _imports(text):
            pieces += [text[done : found.start()], self._import(file, found, chain)]
            done = found.end()
            size += len(pieces[-1])
            self._imports += 1
            if size > LARGEST_FILE or self._imports > _MOST_IMPORTS:
                raise CtxscopeError(f"{self._context.name(file)} imports too much to put together")
        return "".join(pieces) + text[done:]

    def _import(self, file: Path, found: re.Match[str], chain: tuple[Path, ...]) -> str:
        given = found[1]
        target = Path(os.path.normpath(file.parent / given.replace("\0", "\ufffd")))

        def issue(cause: LoadIssueKind, why: str) -> None:
            line = found.string.count("\n", 0, found.start()) + 1
            self._context.issue(cause, file, f"@{one_line(given, 80)} {why}", line=line)

        if len(chain) == _DEEPEST_IMPORT:
            issue(
                LoadIssueKind.CUT, f"is more than {_DEEPEST_IMPORT} imports deep, and is not loaded"
            )
            return found[0]
        if target in chain:
            return f"<!-- File already processed: {given} -->"
        if failure := self._failure(file, target):
            issue(
                LoadIssueKind.BROKEN_IMPORT,
                f"{failure[0]}, so the model gets an error in its place",
            )
            return f"<!-- Import failed: {given} - {failure[1]} -->"
        self.imported.add(self._tree.resolve(target))
        inner = self._with_imports(target, (*chain, target))
        return f"<!-- Imported from: {given} -->\n{inner}\n<!-- End of import from: {given} -->"

    def _failure(self, file: Path, target: Path) -> tuple[str, str] | None:
        """Say why an import fails, in our words and in the client's."""
        home = self._context.home
        if home and file.is_relative_to(home / ".gemini"):
            limit = home / ".gemini"
        else:
            limit = self._tree.root
        real = self._tree.resolve(target) or target
        if not real.is_relative_to(self._tree.resolve(limit) or limit):
            return "is outside the project", "Path traversal attempt"
        if self._tree.is_folder(target):
            return "is a folder", "EISDIR: illegal operation on a directory, read"
        if not self._tree.is_file(target):
            path = self._context.tree.path_in_prompt(target)
            return "names no file", f"ENOENT: no such file or directory, access '{path}'"
        return None


def _imports(text: str) -> Iterator[re.Match[str]]:
    if "@" in text:
        code = [span.span() for span in _CODE.finditer(text)]
        for found in _IMPORT.finditer(text):
            if not any(start <= found.start() < end for start, end in code):
                yield found
