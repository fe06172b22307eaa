"""A backend reads a tree's bytes from the disk or from git. None follows a link.

A submodule's files are in no listing. They are read only when a path leads into one, so a checkout
without an unrelated submodule gives the same answers as one with it.
"""

import os
import stat
import sys
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from ctxscope.workspace import git
from ctxscope.workspace.git_objects import FOLDER_MODE, LINK_MODE, SUBMODULE_MODE, GitEntry, Objects
from ctxscope.workspace.paths import without_long_path_mark

_LONGEST_LINK = 4096


class FileType(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()
    SPECIAL = auto()
    """It is a pipe or a device, on which a read could hang."""


class FileInfo(NamedTuple):
    type: FileType
    size: int = 0
    version: object = None
    """The version changes when the content does."""


class Backend(Protocol):
    def entry(self, path: Path) -> FileInfo | None: ...

    def names(self, folder: Path) -> list[str]: ...

    def content(self, path: Path) -> bytes:
        """Return a file's bytes or a link's target, or raise OSError."""


class Disk:
    def entry(self, path: Path) -> FileInfo | None:
        if sys.platform == "win32" and path.name.endswith((".", " ")):
            return None  # Windows would drop that ending, and answer for another file.
        try:
            status = path.lstat()
        except (OSError, ValueError):
            return None
        types = {
            stat.S_IFREG: FileType.FILE,
            stat.S_IFDIR: FileType.FOLDER,
            stat.S_IFLNK: FileType.LINK,
        }
        type_ = types.get(stat.S_IFMT(status.st_mode), FileType.SPECIAL)
        return FileInfo(
            type_, status.st_size, None if type_ is FileType.FOLDER else status.st_mtime_ns
        )

    def names(self, folder: Path) -> list[str]:
        try:
            return [child.name for child in folder.iterdir()]
        except OSError:
            return []

    def content(self, path: Path) -> bytes:
        if path.is_symlink():
            return os.fsencode(without_long_path_mark(str(path.readlink())))
        return path.read_bytes()


class FileListing:
    """A listing holds the files below a root, and the folders that they imply."""

    def __init__(self, files: Iterable[str], submodules: Iterable[str] = ()) -> None:
        self.files = sorted(set(files))
        self.submodules = sorted(submodules)
        """Each of these is also among the files."""

    @cached_property
    def folders(self) -> dict[str, dict[str, None]]:
        """Return the names in each folder, in order. The root is `.`."""
        folders: dict[str, dict[str, None]] = {".": {}}
        for path in self.files:
            while True:
                folder, _, name = path.rpartition("/")
                is_known = (folder or ".") in folders
                folders.setdefault(folder or ".", {})[name] = None
                if is_known:
                    break
                path = folder
        return folders

    def holds(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return path == "." or name in self.folders.get(folder or ".", ())


class Revision:
    """This reads the files of one commit, as if they were checked out at the repository's root."""

    def __init__(self, objects: Objects, commit: str) -> None:
        self._objects = objects
        self._root = objects.root
        self._commit = commit
        self._submodules: dict[Path, Objects] = {}
        self._found = {self._root: (objects, GitEntry(FOLDER_MODE, commit))}

    @cached_property
    def listing(self) -> FileListing:
        try:
            lines = git.listed(self._root, "ls-tree", "-rz", "--full-tree", self._commit)
        except git.GitError:
            raise git.not_in_the_clone(f"the folders of {self._commit[:8]}") from None
        submodules = (line.partition("\t")[2] for line in lines if line.startswith(SUBMODULE_MODE))
        return FileListing((line.partition("\t")[2] for line in lines), submodules)

    def entry(self, path: Path) -> FileInfo | None:
        return _info(*found) if (found := self._find(path)) else None

    def names(self, folder: Path) -> list[str]:
        return list(self._entries(folder)[1])

    def content(self, path: Path) -> bytes:
        objects, entry = self._found[path]
        return _content(objects, entry, f"{_name(self._root, path)} at {self._commit[:8]}")

    def is_submodule(self, folder: Path) -> bool:
        found = self._find(folder)
        return found is not None and found[1].mode == SUBMODULE_MODE

    def _find(self, path: Path) -> tuple[Objects, GitEntry] | None:
        if path not in self._found:
            objects, entries = self._entries(path.parent)
            if path.name not in entries:
                return None
            self._found[path] = objects, entries[path.name]
        return self._found[path]

    def _entries(self, folder: Path) -> tuple[Objects, dict[str, GitEntry]]:
        objects, entry = self._find(folder) or (self._objects, None)
        if not entry or entry.mode not in (FOLDER_MODE, SUBMODULE_MODE):
            return objects, {}
        name = _name(self._root, folder)
        if entry.mode == SUBMODULE_MODE:
            _require_submodule(folder, name)
            objects = self._submodules.setdefault(folder, Objects(folder))
        if (entries := objects.folder(entry.id)) is not None:
            return objects, entries
        if entry.mode == FOLDER_MODE:
            raise git.not_in_the_clone(f"the folders of {self._commit[:8]}")
        raise git.MissingFilesError(
            f"the submodule {name} lacks the commit that {self._commit[:8]} uses. "
            f"Run `git fetch origin {entry.id}` in it."
        )


class FullCheckout(Disk):
    """This reads the work tree as a full checkout would have it.

    What a sparse checkout left out comes from the index, and a link that git wrote as a file is a
    link.
    """

    def __init__(self, root: Path, name: str = "") -> None:
        """`name` is a submodule's path in the project, with a `/` at its end."""
        self._root = root
        self._prefix = name
        self._objects = Objects(root)
        self._left_out: dict[str, GitEntry] = {}
        self._links: set[str] = set()
        self._submodules: dict[str, FullCheckout | None] = {}
        files = git.listed(root, "ls-files", "-z", "--others", "--exclude-standard")
        deleted = set(git.listed(root, "ls-files", "-z", "--deleted"))
        for line in git.listed(root, "ls-files", "-z", "--stage", "-t"):
            details, _, path = line.partition("\t")
            tag, mode, id_, _ = details.split()
            if mode == SUBMODULE_MODE:
                self._submodules[path] = None
            elif tag == "S" and not os.path.lexists(root / path):
                self._left_out[path] = GitEntry(mode, id_)
            elif path in deleted:
                continue
            elif mode == LINK_MODE:
                self._links.add(path)
            files.append(path)
        self.listing = FileListing((f for f in files if not f.endswith("/")), self._submodules)
        self._sparse = FileListing([*self._left_out, *self._submodules]).folders

    def holds(self, path: Path) -> bool:
        """Say whether git sees a file or a folder."""
        inner = self._around(path.parent)
        return inner.holds(path) if inner else self.listing.holds(_name(self._root, path))

    def is_submodule(self, folder: Path) -> bool:
        return _name(self._root, folder) in self._submodules

    def entry(self, path: Path) -> FileInfo | None:
        if inner := self._around(path.parent):
            return inner.entry(path)
        name = _name(self._root, path)
        if name in self._left_out:
            return _info(self._objects, self._left_out[name])
        if name in self._sparse or name in self._submodules:
            return FileInfo(FileType.FOLDER)
        found = super().entry(path)
        is_a_link = found and name in self._links and _could_be_a_link(path, found)
        return found._replace(type=FileType.LINK) if found and is_a_link else found

    def names(self, folder: Path) -> list[str]:
        if inner := self._around(folder):
            return inner.names(folder)
        left_out = self._sparse.get(_name(self._root, folder), ())
        return list(dict.fromkeys([*super().names(folder), *left_out]))

    def content(self, path: Path) -> bytes:
        if inner := self._around(path.parent):
            return inner.content(path)
        if entry := self._left_out.get(name := _name(self._root, path)):
            return _content(self._objects, entry, self._prefix + name)
        return super().content(path)

    def _around(self, folder: Path) -> "FullCheckout | None":
        """Return the submodule that a folder is, or lies in."""
        for name in self._submodules:
            if folder.is_relative_to(self._root / name):
                _require_submodule(self._root / name, self._prefix + name)
                inner = self._submodules[name]
                inner = inner or FullCheckout(self._root / name, f"{self._prefix}{name}/")
                self._submodules[name] = inner
                return inner
        return None


def _could_be_a_link(path: Path, found: FileInfo) -> bool:
    """A file of several lines is the user's own replacement for the link."""
    is_short_file = found.type is FileType.FILE and 0 < found.size <= _LONGEST_LINK
    return is_short_file and b"\n" not in path.read_bytes()


def _require_submodule(folder: Path, name: str) -> None:
    if not os.path.exists(folder / ".git"):
        raise git.MissingFilesError(
            f"the agent's files lead into the submodule {name}, which is not checked out. "
            "Run `git submodule update --init --recursive`, or in GitHub Actions give "
            "actions/checkout `submodules: recursive`."
        )


def _info(objects: Objects, entry: GitEntry) -> FileInfo:
    if entry.mode in (FOLDER_MODE, SUBMODULE_MODE):
        return FileInfo(FileType.FOLDER)
    type_ = FileType.LINK if entry.mode == LINK_MODE else FileType.FILE
    return FileInfo(type_, objects.size(entry.id) or 0, entry.id)


def _content(objects: Objects, entry: GitEntry, name: str) -> bytes:
    if (content := objects.content(entry.id)) is None:
        raise git.not_in_the_clone(name)
    return content


def _name(root: Path, path: Path) -> str:
    return path.relative_to(root).as_posix()
