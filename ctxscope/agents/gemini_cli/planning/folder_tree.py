"""Every session opens with a picture of the starting directory, which this module draws."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from ctxscope.workspace.globs import Paths
from ctxscope.workspace.tree import Tree

_MOST_ITEMS = 200
_NEVER_OPENED = ("node_modules", ".git", "dist", "__pycache__")
_MORE = "..."

_Row = tuple[str, Path | None]
"""A row holds a line's text, and the folder that opens below it."""
_Rows = dict[Path, list[_Row]]


def folder_tree(tree: Tree, directory: Path) -> str:
    return "\n".join(_drawn(_breadth_first(tree, directory), directory, ""))


def _breadth_first(tree: Tree, directory: Path) -> _Rows:
    rows: _Rows = {}
    pending = deque([directory])
    room = _MOST_ITEMS
    while pending and room:
        folder = pending.popleft()
        rows[folder] = []
        for group in _listing(tree, directory, folder):
            shown = group[:room]
            rows[folder] += shown
            if len(group) > room:
                rows[folder].append((_MORE, None))
            pending += (inner for _, inner in shown if inner)
            room -= len(shown)
    return rows


def _listing(tree: Tree, directory: Path, folder: Path) -> tuple[list[_Row], list[_Row]]:
    """Return a folder's files, and its folders."""
    children = sorted(tree.children(folder), key=lambda c: c.name.lower().replace("_", " "))
    children = [child for child in children if _is_no_link(tree, child)]
    ignored = _ignored(tree, directory, folder, children)
    files: list[_Row] = [(c.name, None) for c in children if tree.is_file(c) and c not in ignored]
    return files, [
        (f"{c.name}/{_MORE}", None)
        if c in ignored or c.name in _NEVER_OPENED or tree.is_submodule(c)
        else (f"{c.name}/", c)
        for c in filter(tree.is_folder, children)
    ]


def _ignored(tree: Tree, directory: Path, folder: Path, children: list[Path]) -> set[Path]:
    """The client reads no ignore file above the starting directory."""
    bases = (base for base in (folder, *folder.parents) if base.is_relative_to(directory))
    lists = [base / ".gitignore" for base in bases if tree.is_repository]
    ignored: set[Path] = set()
    for file in (*lists, directory / ".geminiignore"):
        if patterns := (tree.read(file) or "").removeprefix("\ufeff").splitlines():
            names = [
                child.relative_to(file.parent).as_posix() + ("/" if tree.is_folder(child) else "")
                for child in children
            ]
            ignored.update(children[at] for at in Paths(names).matching(patterns))
    return ignored


def _is_no_link(tree: Tree, path: Path) -> bool:
    folder = tree.resolve(path.parent)
    return folder is not None and tree.resolve(path) == folder / path.name


def _drawn(rows: _Rows, folder: Path, indent: str) -> Iterator[str]:
    listed = rows.get(folder, [])
    for at, (text, inner) in enumerate(listed, 1):
        is_last = at == len(listed)
        yield f"{indent}{'└' if is_last else '├'}───{text}"
        if inner:
            yield from _drawn(rows, inner, indent + ("    " if is_last else "│   "))
