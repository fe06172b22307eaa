"""This module finds the instruction files that a session starts with, and those a read brings."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ctxscope.agents.opencode.settings import Settings
from ctxscope.agents.planning import IssueCollector
from ctxscope.model.setup import LoadIssueKind
from ctxscope.wire.json_values import as_texts
from ctxscope.workspace import globs

NAME = "AGENTS.md"

_WILDCARDS = frozenset("*?[")
_MOST_UNLISTED_FOLDERS = 500


class InstructionFiles:
    def __init__(self, issues: IssueCollector, directory: Path, settings: Settings) -> None:
        self._issues = issues
        self._tree = issues.tree
        self._directory = directory
        self._settings = settings
        self._home = None if self._tree.project_only else Path.home()

    def text(self, file: Path) -> str:
        return (self._tree.read(file) or "").removeprefix("\ufeff")

    @cached_property
    def at_start(self) -> list[Path]:
        """The user's file is first, the project's follow from the inside out, then the config's."""
        is_at_home = self._home and self._directory.is_relative_to(self._home)
        folders = self._up_to(self._home if self._home and is_at_home else self._tree.root)
        users = filter(None, [self._settings.user_folder])
        return self._real(*(folder / NAME for folder in (*users, *folders)), *self._configured())

    def on_reading(self, folder: Path) -> list[Path]:
        """Only files of the project bring any, and none from the start directory or above it."""
        folders = reversed(self._tree.down_to(folder))
        found = self._real(*(step / NAME for step in folders))
        return [file for file in found if not self._directory.is_relative_to(file.parent)]

    def report_skipped(self) -> None:
        loaded = {self.text(file).strip() for file in self.at_start}
        for folder in self._up_to(self._tree.root):
            text = self.text(folder / "CLAUDE.md")
            if (
                text.strip()
                and text.strip() not in loaded
                and not self._tree.is_file(folder / NAME)
            ):
                why = f"is not loaded by opencode 2: name it {NAME}, or list it under instructions"
                self._issues.issue(LoadIssueKind.SKIPPED, folder / "CLAUDE.md", why, text)

    def _up_to(self, last: Path) -> list[Path]:
        return [
            folder for folder in reversed(self._settings.on_the_way) if folder.is_relative_to(last)
        ]

    def _real(self, *files: Path) -> list[Path]:
        """The client follows links, and takes each file once."""
        found = (self._tree.resolve(file) for file in files if self._tree.is_file(file))
        return list(dict.fromkeys(filter(None, found)))

    def _configured(self) -> Iterator[Path]:
        for config, settings in self._settings.files.items():
            for pattern in as_texts(settings.get("instructions")):
                if pattern.startswith(("http://", "https://")):
                    why = "names instructions at a URL, which are not measured"
                    self._issues.issue(LoadIssueKind.UNMEASURED, config, why)
                elif found := sorted(self._matching(pattern, config), key=str):
                    yield from found
                elif self._home or not pattern.startswith(("~/", "/")):
                    why = f"lists {pattern} under instructions, which matches no file"
                    self._issues.issue(LoadIssueKind.BROKEN_IMPORT, config, why, subject=pattern)

    def _matching(self, pattern: str, config: Path) -> Iterator[Path]:
        """A relative pattern is tried in every folder from the start directory up to the root."""
        if "\0" in pattern or globs.is_too_complex(pattern):
            return
        bases: Sequence[Path | None] = self._up_to(self._tree.root) or [self._settings.user_folder]
        if pattern.startswith("~/"):
            bases, pattern = [self._home], pattern[2:]
        for choice in globs.alternatives(pattern) or ():
            for base in filter(None, bases):
                found = self._glob(base, Path(choice).parts, config)
                yield from (Path(os.path.normpath(file)) for file in found)

    def _glob(self, base: Path, names: tuple[str, ...], config: Path) -> Iterator[Path]:
        found = [base]
        for name in (*names, "*") if names[-1:] == ("**",) else names:
            if name == "**":
                found = [each for folder in found for each in self._folders(folder, config)]
            elif _WILDCARDS.isdisjoint(name):
                found = [folder / name for folder in found]
            else:
                listed = (file for folder in found for file in self._tree.children(folder))
                found = [file for file in listed if fnmatchcase(file.name, name)]
            found = list(dict.fromkeys(found))
        return filter(self._tree.is_file, found)

    def _folders(self, top: Path, config: Path) -> list[Path]:
        """List a folder and those below it. Where git lists none, the search is bounded."""
        tree = self._tree
        listed = {tree.root / name for name in tree.folders}
        found, others = [top], 0
        for folder in found:
            real = tree.resolve(folder)
            for child in tree.children(folder):
                if child.name == ".git" or not real or not tree.is_folder(child):
                    continue
                others += child not in listed
                is_link = tree.resolve(child) != real / child.name
                if not is_link and (child in listed or others <= _MOST_UNLISTED_FOLDERS):
                    found.append(child)
        if others > _MOST_UNLISTED_FOLDERS:
            why = "has a pattern under instructions that covers too many folders to search them all"
            self._issues.issue(LoadIssueKind.UNMEASURED, config, why)
        return found
