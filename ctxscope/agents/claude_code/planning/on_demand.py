"""This module finds the instruction files that the client sends once it touches a file."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.claude_code.planning import path_patterns
from ctxscope.agents.claude_code.planning.auto_memory import first_lines
from ctxscope.agents.claude_code.planning.context import PlanContext, line_of
from ctxscope.agents.claude_code.planning.instruction_files import InstructionFile, Loader, Scope
from ctxscope.agents.claude_code.planning.startup import (
    AGENTS_FILES,
    LOCAL_FILE,
    RULES,
    SHARED_FILES,
    Startup,
)
from ctxscope.agents.planning import unmatched_rule_issue
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.workspace.globs import Paths, is_too_complex

_SHARE_OF_WINDOW = 20
_SMALLEST_CAP = 40_000


class OnDemandFile(NamedTuple):
    file: InstructionFile
    base: Path
    """A touched file must lie in this folder, and `globs` are relative to it."""
    globs: tuple[str, ...] = ()
    is_agents_md: bool = False


class OnDemandFiles:
    def __init__(self, context: PlanContext, loader: Loader, startup: Startup) -> None:
        self._context = context
        self._loader = loader
        self._startup = startup
        self._at_start = {file.path for file in startup.files}
        self._nested = cache(self._nested_in)

    @cached_property
    def on_demand(self) -> list[OnDemandFile]:
        """List everything that some read could send, in the order that it would be sent."""
        return self._on_demand(self._context.nested_folders)

    def after_reading(self, path: Path, sent: set[Path]) -> list[OnDemandFile]:
        """`sent` gains what is returned. Folders are looked at, as git may ignore their files."""
        folders = [f for f in reversed(path.parents) if self._context.directory in f.parents]
        sent.add(path)
        if not path.is_relative_to(self._context.directory):
            return []
        on_demand = self._on_demand(folders)
        due = (w for w in on_demand if not w.globs or path_patterns.matches(w.globs, w.base, path))
        return list(not_yet_sent(due, sent))

    def unmatched(self) -> Iterator[LoadIssue]:
        """Skip a rule from outside the project, since it is there for other projects too."""
        tree = self._context.tree
        below = cache(lambda base: _below(tree.files, base, tree.root)[1])
        for file, base, globs, _ in self.on_demand:
            is_judged = file.path.is_relative_to(tree.root) and not any(map(is_too_complex, globs))
            if globs and is_judged and not path_patterns.matching(globs, below(base)):
                name = self._context.name(file.path)
                line = line_of(file.saved, "paths")
                yield unmatched_rule_issue(name, ", ".join(globs), line)

    def groups(self, files: Sequence[str]) -> Iterator[tuple[str, list[OnDemandFile]]]:
        """Yield the first file of each group of project files that send the same."""
        root = self._context.tree.root
        prefix = _prefix(self._context.directory, root)
        ordered = sorted(file for file in files if file.startswith(prefix))
        below = cache(lambda base: _below(ordered, base, root))
        masks = [0] * len(ordered)
        for bit, group in self._alike().items():
            positions, paths = below(group.base)
            hits = (
                path_patterns.matching(group.globs, paths) if group.globs else range(len(positions))
            )
            for at in hits:
                masks[positions.start + at] |= bit
        due = dict(zip(ordered, masks, strict=True))
        return self._distinct((file, due.get(file, 0)) for file in files)

    def _alike(self) -> dict[int, OnDemandFile]:
        """Pick one of each set of files with the same trigger, under a mask of their positions."""
        masks: dict[tuple[Path, tuple[str, ...]], tuple[int, OnDemandFile]] = {}
        for at, pending in enumerate(self.on_demand):
            mask, _ = masks.get((pending.base, pending.globs), (0, pending))
            masks[pending.base, pending.globs] = (mask | 1 << at, pending)
        return dict(masks.values())

    def _distinct(self, due: Iterable[tuple[str, int]]) -> Iterator[tuple[str, list[OnDemandFile]]]:
        own = {self._context.name(pending.file.path) for pending in self.on_demand}
        masks = set()
        seen = set()
        for file, mask in due:
            # An instruction file that is read is not sent as well, so it is a case of its own.
            read = {self._context.tree.root / file} if file in own else set()
            if not read and mask in masks:
                continue
            if not read:
                masks.add(mask)
            sent = list(not_yet_sent((self.on_demand[at] for at in _bits(mask)), read))
            if (key := frozenset(pending.file.path for pending in sent)) not in seen:
                seen.add(key)
                yield file, sent

    def _on_demand(self, folders: Sequence[Path]) -> list[OnDemandFile]:
        if self._startup.is_off:
            return []
        personal, project = self._scoped
        nested = [pending for folder in folders for pending in self._nested(folder)]
        ordered = sorted(
            [*personal, *nested, *project], key=lambda pending: not pending.is_agents_md
        )
        return [pending for pending in ordered if pending.file.path not in self._at_start]

    @cached_property
    def _scoped(self) -> tuple[list[OnDemandFile], list[OnDemandFile]]:
        context, own = self._context, self._startup.personal_rules
        personal = [r for rules, scope in own for r in self._rules(rules, scope, context.directory)]
        project = [r for f in context.folders for r in self._rules(f / RULES, Scope.PROJECT, f)]
        return [r for r in personal if r.globs], [r for r in project if r.globs]

    def _rules(self, folder: Path, scope: Scope, base: Path) -> list[OnDemandFile]:
        rules = sorted(self._loader.rules(folder, scope, set()), key=lambda rule: bool(rule.globs))
        return [OnDemandFile(self._capped(rule), base, rule.globs) for rule in rules]

    def _nested_in(self, folder: Path) -> list[OnDemandFile]:
        seen: set[Path] = set()
        load = self._loader.load
        own = [file for name in SHARED_FILES for file in load(folder / name, Scope.PROJECT, seen)]
        own += load(folder / LOCAL_FILE, Scope.LOCAL, seen)
        found = [OnDemandFile(self._capped(file), folder) for file in own]
        if self._startup.reads_agents_md and (self._startup.reads_both or not own):
            files = (f for name in AGENTS_FILES for f in load(folder / name, Scope.PROJECT, seen))
            found += (OnDemandFile(file, folder, is_agents_md=True) for file in files)
        return found + self._rules(folder / RULES, Scope.PROJECT, folder)

    def _capped(self, file: InstructionFile) -> InstructionFile:
        limit = max(self._context.window_characters // _SHARE_OF_WINDOW, _SMALLEST_CAP)
        if len(file.text) <= limit or file.path in self._at_start:
            return file
        kept = first_lines(file.text, limit)
        unsent = file.text[len(kept) :]
        shown = kept.count("\n") + unsent.startswith("\n")
        line = (line_of(file.saved, kept[:200]) or 1) + shown
        message = f"is cut at {limit:,} of its {len(file.text):,} characters"
        self._context.issue(LoadIssueKind.CUT, file.path, message, unsent, line)
        pointer = (
            "> Only the start of this file is shown. For the rest, call Read on "
            f"{self._context.tree.path_in_prompt(file.path)} with offset={shown + 1} and a limit."
        )
        return replace(file, text=f"{kept}\n\n{pointer}")


def not_yet_sent(on_demand: Iterable[OnDemandFile], sent: set[Path]) -> Iterator[OnDemandFile]:
    for pending in on_demand:
        if pending.file.path not in sent:
            sent.add(pending.file.path)
            yield pending


def _prefix(folder: Path, root: Path) -> str:
    return "".join(f"{name}/" for name in folder.relative_to(root).parts)


def _below(files: Sequence[str], base: Path, root: Path) -> tuple[range, Paths]:
    """Return the positions of the sorted files in a folder, and their lower-case paths from it."""
    if root.is_relative_to(base):
        prefix = _prefix(root, base)
        return range(len(files)), Paths([f"{prefix}{file}".lower() for file in files])
    prefix = _prefix(base, root)
    after_prefix = f"{prefix[:-1]}0"  # "0" follows "/".
    positions = range(bisect_left(files, prefix), bisect_left(files, after_prefix))
    return positions, Paths([files[at][len(prefix) :].lower() for at in positions])


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
