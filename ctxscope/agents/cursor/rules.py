"""This module reads a project's rule files, and says when Cursor applies each."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.cursor import path_patterns
from ctxscope.agents.planning import owning_folder
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import as_text
from ctxscope.workspace import front_matter, globs
from ctxscope.workspace.tree import Tree

_RULES = ".cursor/rules"
_ROOT_FILES = ("AGENTS.md", "CLAUDE.md", ".cursorrules")
_FIELD = re.compile(r"^(\w+):(.*)", re.MULTILINE)


class Applied(Enum):
    ALWAYS = auto()
    BY_PATH = auto()
    ON_REQUEST = auto()
    MANUALLY = auto()


class Rule(NamedTuple):
    applied: Applied
    body: Segment
    patterns: tuple[str, ...] = ()
    description: str = ""


class Rules:
    """Rules from the root down to `directory` apply at once. Others apply on a read there."""

    def __init__(self, tree: Tree, directory: Path) -> None:
        self._tree = tree
        self._directory = directory
        self.issues: list[LoadIssue] = []
        found = (rule for folder in self._folders() for rule in self._in(folder))
        self._all = [rule for rule in found if rule.body.text]

    def applied(self, *ways: Applied) -> list[Rule]:
        return [rule for rule in self._all if rule.applied in ways]

    def _folders(self) -> list[Path]:
        tree = self._tree
        files = (file for file in tree.files if _RULES in file or file.endswith("AGENTS.md"))
        owners = (tree.root / owning_folder(file, _RULES) for file in files)
        return sorted({*tree.down_to(self._directory), *owners})

    def _in(self, folder: Path) -> Iterator[Rule]:
        for name in _ROOT_FILES if folder == self._tree.root else ("AGENTS.md",):
            if (text := self._tree.read(folder / name)) is not None:
                yield self._unconditional(folder / name, text, folder)
        for file in sorted(self._tree.walk(folder / _RULES)):
            if file.suffix == ".mdc":
                yield self._rule(file, folder)
            elif file.suffix.lower() in (".md", ".mdc"):
                why = "is ignored: only files that end in .mdc are rules"
                self._add_issue(LoadIssueKind.SKIPPED, file, why, self._tree.read(file) or "")

    def _rule(self, file: Path, folder: Path) -> Rule:
        matter = front_matter.parse(self._tree.read(file) or "")
        # Cursor's front matter need not be YAML, so what is not is read a line at a time.
        fields = matter.fields or dict(_FIELD.findall(matter.unreadable))
        given = path_patterns.listed(fields.get("globs"))
        if as_text(fields.get("alwaysApply")).strip().lower() == "true":
            if given and not {"*", "**", "**/*"} & set(given):
                self._add_issue(
                    LoadIssueKind.ALWAYS_ON, file, "has alwaysApply: true, so its globs are ignored"
                )
            return self._unconditional(file, matter.body, folder)
        if given:
            body = self._segment(file, matter.body, ", ".join(given))
            return Rule(Applied.BY_PATH, body, self._usable(file, given, folder))
        if description := well_formed(as_text(fields.get("description")).strip()):
            body = self._segment(file, matter.body, "when the agent asks for it")
            return Rule(Applied.ON_REQUEST, body, description=description)
        if not fields:
            why = "has no readable front matter, so it applies only when @-mentioned"
            self._add_issue(LoadIssueKind.SKIPPED, file, why)
        return Rule(Applied.MANUALLY, self._segment(file, matter.body, "when @-mentioned"))

    def _unconditional(self, file: Path, text: str, folder: Path) -> Rule:
        if self._directory.is_relative_to(folder):
            return Rule(Applied.ALWAYS, self._segment(file, text, None))
        start = self._start(folder)
        body = self._segment(file, text, f"{start}**")
        return Rule(Applied.BY_PATH, body, (path_patterns.covering(start),))

    def _usable(self, file: Path, given: list[str], folder: Path) -> tuple[str, ...]:
        usable: list[str] = []
        for pattern in given:
            live = list(
                filter(globs.can_match, path_patterns.expanded(pattern, self._start(folder)))
            )
            if not live:
                self._add_issue(
                    LoadIssueKind.DEAD_GLOB, file, f"no path can match {one_line(pattern, 80)}"
                )
            usable += live
        return tuple(usable)

    def _start(self, folder: Path) -> str:
        return "" if folder == self._tree.root else f"{self._tree.name(folder)}/"

    def _segment(self, file: Path, text: str, trigger: str | None) -> Segment:
        name = well_formed(self._tree.name(file))
        kind = Kind.RULES if trigger else Kind.INSTRUCTIONS
        return Segment(
            id=f"{kind}:{name}",
            kind=kind,
            label=one_line(name),
            origin=Origin.REPO,
            text=text.removeprefix("\ufeff").replace("\r\n", "\n").strip(),
            path=name,
            trigger=trigger and one_line(trigger),
            file_text=self._tree.read(file),
        )

    def _add_issue(self, cause: LoadIssueKind, file: Path, message: str, unsent: str = "") -> None:
        name = well_formed(self._tree.name(file))
        self.issues.append(LoadIssue(cause=cause, path=name, message=message, unsent=unsent))
