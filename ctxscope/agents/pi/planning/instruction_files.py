"""This module finds the instruction files that the client loads, and those that it passes over."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.pi import facts
from ctxscope.agents.pi.settings import Settings
from ctxscope.agents.planning import IssueCollector
from ctxscope.model.setup import LoadIssueKind
from ctxscope.workspace.paths import main_worktree
from ctxscope.workspace.tree import Tree

_LONE_IMPORT = re.compile(r"@([^\s\0]{1,200})")


def load(found: IssueCollector, settings: Settings, directory: Path) -> list[tuple[Path, str]]:
    """The user's file comes first, and then one for each folder from the file system's root."""
    tree = found.tree
    own, *nearest_first = (
        _first_in(tree, f) for f in (settings.home, directory, *directory.parents)
    )
    hidden = _copy_in_the_main_worktree(tree)
    by_target: dict[Path | None, Path] = {}
    for file in filter(None, (own, *nearest_first)):
        if file != hidden:
            by_target.setdefault(tree.resolve(file), file)
    files = sorted(by_target.values(), key=lambda file: (file != own, len(file.parts)))
    loaded = [(file, text_of(tree, file)) for file in files]
    for file, text in loaded:
        _note_hidden_neighbours(found, file, text)
        for line, name in _imports(text):
            target = file.parent / name
            if tree.is_file(target) and tree.resolve(target) not in by_target:
                message = f"pi has no imports, so {name} is not loaded"
                found.issue(LoadIssueKind.SKIPPED, file, message, line=line, subject=name)
    return loaded


def prompt_file(tree: Tree, settings: Settings, section: str) -> Path | None:
    files = (folder / facts.PROMPT_FILES[section] for folder in settings.folders)
    return next(filter(tree.is_file, files), None)


def text_of(tree: Tree, file: Path) -> str:
    return (tree.read(file) or "").removeprefix("\ufeff")


def _first_in(tree: Tree, folder: Path) -> Path | None:
    return next(filter(tree.is_file, (folder / name for name in facts.INSTRUCTION_FILES)), None)


def _copy_in_the_main_worktree(tree: Tree) -> Path | None:
    """A work tree inside its main checkout would otherwise load the same file twice."""
    main = main_worktree(tree.root) if tree.is_repository else tree.root
    own = _first_in(tree, tree.root)
    is_nested = main in tree.root.parents and tree.is_folder(main / ".git")
    return main / own.name if own and is_nested else None


def _note_hidden_neighbours(found: IssueCollector, file: Path, text: str) -> None:
    """A copy of the loaded file, or one that only imports it, loses nothing."""
    for other in (file.with_name(name) for name in facts.INSTRUCTION_FILES):
        unsent = text_of(found.tree, other)
        if unsent.strip() in ("", text.strip(), f"@{file.name}", f"@./{file.name}"):
            continue
        # A disk that ignores letter case shows one file under two of the names.
        if other.name in (child.name for child in found.tree.children(file.parent)):
            message = f"pi does not load it, since {file.name} is in the same folder"
            found.issue(LoadIssueKind.SHADOWED, other, message, unsent)


def _imports(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if named := _LONE_IMPORT.fullmatch(line.strip()):
            yield number, named[1]
