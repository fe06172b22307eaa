"""This module reads instruction files and follows their imports, as the client does."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path

from ctxscope.agents.claude_code.planning import markdown_syntax, path_patterns
from ctxscope.agents.claude_code.planning.context import PlanContext, line_of
from ctxscope.agents.claude_code.planning.excludes import Excludes
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.workspace import front_matter

_MOST_HOPS = 4
_TEXT_TYPES = re.compile(
    r"|\.(md|txt|text|rst|adoc|asciidoc|org|tex|latex|json|ya?ml|toml|xml|csv|html?|s?css|sass"
    r"|less|[cm]?[jt]s|[jt]sx|py[iw]?|e?rb|rake|go|rs|java|kts?|scala|[ch](pp|xx)?|cc|cs|swift"
    r"|(ba|z|fi)?sh|ps1|bat|cmd|env|ini|cfg|conf|config|properties|sql|graphql|gql|proto|vue"
    r"|svelte|astro|ejs|hbs|pug|jade|php|p[lm]|lua|r|dart|exs?|[eh]rl|clj[sc]?|edn|l?hs|elm|mli?"
    r"|f|f9[05]|for|c?make|makefile|gradle|sbt|lock|log|diff|patch)",
    re.IGNORECASE,
)
# Prose is full of handles, decorators and package names, none of which is a broken import.
_MEANT_AS_PATH = re.compile(r"(\.\.?|~)/.*|.*\.(md[cx]?|markdown|txt|rst)|.*/.*\.(json|ya?ml|toml)")
_PUNCTUATION = ".,;:!?)]'\"。"


class Scope(StrEnum):
    MANAGED = "Managed"
    USER = "User"
    PROJECT = "Project"
    LOCAL = "Local"
    MEMORY = "AutoMem"


@dataclass(frozen=True, slots=True, kw_only=True)
class InstructionFile:
    path: Path
    saved: str
    text: str
    """The text has no front matter and no comments."""
    globs: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    scope: Scope = Scope.PROJECT
    importer: Path | None = None

    @property
    def trimmed(self) -> str:
        """Return the text as it is sent at the start. JavaScript trims a byte-order mark too."""
        return self.text.removeprefix("\ufeff").strip()


class Loader:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._tree = context.tree
        was_approved = context.project_state.get("hasClaudeMdExternalIncludesApproved") is True
        self._is_approved = was_approved or context.assumptions.approves_imports
        self.awaiting_approval: set[Path] = set()
        self.excludes = Excludes(context)
        self.read = cache(self._read)

    def load(
        self, path: Path, scope: Scope, seen: set[Path], importers: tuple[Path, ...] = ()
    ) -> Iterator[InstructionFile]:
        """Yield a file, and then its imports depth first.

        `seen` gains every path that was taken.
        """
        real = self._tree.resolve(path)
        if not real or path in seen or real in seen:
            return
        if scope is not Scope.MANAGED and self.excludes.match(path):
            return
        seen |= {path, real}
        file = self.read(path)
        if not file or not file.trimmed:
            return
        file = replace(file, scope=scope, importer=importers[-1] if importers else None)
        yield file
        for target in file.imports:
            if imported := self._imported(file, real.parent, target, seen, len(importers)):
                yield from self.load(imported, scope, seen, (*importers, path))

    def rules(self, folder: Path, scope: Scope, seen: set[Path]) -> Iterator[InstructionFile]:
        """Yield each rule, scoped or not, under the path that its links lead to."""
        for path in self._tree.walk(folder):
            real = self._tree.resolve(path) or path
            if path.suffix != ".md":
                continue
            if real != path and real not in seen and not self._may_reach(real, scope):
                message = "links outside the start directory, so it loads only once approved"
                self._context.issue(
                    LoadIssueKind.SKIPPED, path, message, self._context.read(path) or ""
                )
            elif not self.excludes.match(path):
                yield from self.load(real, scope, seen)

    def _read(self, path: Path) -> InstructionFile | None:
        if (saved := self._context.read(path)) is None:
            return None
        matter = front_matter.parse(saved)
        return InstructionFile(
            path=path,
            saved=saved,
            text=markdown_syntax.without_comments(matter.body),
            globs=path_patterns.read(matter.fields.get("paths")),
            imports=tuple(markdown_syntax.imports(matter.body)),
        )

    def _imported(
        self, file: InstructionFile, folder: Path, target: str, seen: set[Path], hops: int
    ) -> Path | None:
        """Return the file that an import loads. If it loads none, record an issue that says why."""
        path = self._locate(folder, target)
        real = self._tree.resolve(path) if path else None
        if real in seen:
            return None
        cause = LoadIssueKind.SKIPPED
        why = None
        if not path or (real and not self._may_reach(real, file.scope)):
            if (real and self._tree.is_file(real)) or _MEANT_AS_PATH.fullmatch(target):
                why = "leaves the start directory, so it loads only once approved"
                self.awaiting_approval.update(filter(None, [real]))
        elif not self._tree.is_file(path):
            cause = LoadIssueKind.BROKEN_IMPORT
            why = self._why_missing(folder, target, path)
        elif not _TEXT_TYPES.fullmatch(path.suffix):
            cause = LoadIssueKind.BROKEN_IMPORT
            why = f"is not loaded: {path.suffix} files never are"
        elif hops >= _MOST_HOPS:
            cause = LoadIssueKind.CUT
            why = f"is not loaded: imports stop after {_MOST_HOPS} hops"
        else:
            return path
        if why:
            is_text = real and cause is not LoadIssueKind.BROKEN_IMPORT and self._tree.is_file(real)
            unsent = self._context.read(real) if real and is_text else None
            message = f"the import @{one_line(target, 120)} {why}"
            line = line_of(file.saved, f"@{target.split()[0]}")
            self._context.issue(cause, file.path, message, unsent or "", line, target)
        return None

    def _locate(self, folder: Path, target: str) -> Path | None:
        """Return None for a path that would mean something else in another checkout."""
        if self._tree.project_only:
            inside = os.path.normpath(folder.relative_to(self._tree.root) / target)
            if target.startswith(("~", "/")) or Path(inside).parts[:1] == ("..",):
                return None
        given = os.path.expanduser(target) if target.startswith("~/") else target
        return Path(os.path.normpath(folder / given))

    def _why_missing(self, folder: Path, target: str, path: Path) -> str | None:
        if self._tree.is_folder(path):
            return "names a folder, and only files are loaded" if "/" in target else None
        if self._tree.entry(path):
            return "names a pipe or a device, which is not loaded"
        bare = target.rstrip(_PUNCTUATION)
        if (meant := self._locate(folder, bare)) and self._tree.is_file(meant):
            return "is not loaded: the punctuation after it is taken as part of the name"
        return "names no file" if _MEANT_AS_PATH.fullmatch(bare) else None

    def _may_reach(self, real: Path, scope: Scope) -> bool:
        return (
            scope is Scope.USER or self._is_approved or real.is_relative_to(self._context.directory)
        )
