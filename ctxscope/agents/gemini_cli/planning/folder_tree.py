"""The picture of the starting directory that opens every session."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from ctxscope.workspace.stores import Listing
from ctxscope.workspace.tree import Tree

_MOST_ITEMS = 200
_NEVER_OPENED = ("node_modules", ".git", "dist", "__pycache__")
_MORE = "..."

_Rows = dict[Path, list[tuple[str, Path | None]]]
"""For each folder that was opened, the text of its rows and the folders that they stand for."""


def folder_tree(tree: Tree, directory: Path) -> str:
    return "\n".join(_drawn(_breadth_first(tree, directory), directory, ""))


def _breadth_first(tree: Tree, directory: Path) -> _Rows:
    rows: _Rows = {}
    tracked = Listing(tree.files) if tree.is_repository else None
    pending, room = deque([directory]), _MOST_ITEMS
    while pending and room:
        folder = pending.popleft()
        listed = rows[folder] = []
        children = sorted(tree.children(folder), key=lambda c: c.name.lower().replace("_", " "))
        unlinked = [child for child in children if _is_no_link(tree, child)]
        for is_of_kind in (tree.is_file, tree.is_folder):
            for child in filter(is_of_kind, unlinked):
                if not room:
                    listed.append((_MORE, None))
                    break
                is_ignored = tracked is not None and not tracked.holds(tree.name(child))
                if tree.is_file(child):
                    listed += [] if is_ignored else [(child.name, None)]
                    room -= not is_ignored
                    continue
                room -= 1
                if child.name in _NEVER_OPENED or (is_ignored and tree.children(child)):
                    listed.append((f"{child.name}/{_MORE}", None))
                else:
                    listed.append((f"{child.name}/", child))
                    pending.append(child)
    return rows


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
