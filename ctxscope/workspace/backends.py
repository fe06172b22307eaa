"""A backend reads a tree's bytes from the disk or from a git revision. Neither follows a link."""

import os
import stat
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from ctxscope.workspace import git

_LINK_MODE = "120000"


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
        return os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()


class FileListing:
    """A listing holds the files below a root, and the folders that they imply."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = sorted(set(files))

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
    """This reads the files of one commit, as if they were checked out at `root`."""

    def __init__(self, root: Path, revision: str) -> None:
        self._root = root
        self._blobs: dict[str, list[str]] = {}
        for line in git.listed(root, "ls-tree", "-rzl", "--full-tree", git.commit(root, revision)):
            details, _, path = line.partition("\t")
            if (fields := details.split())[1] == "blob":
                self._blobs[path] = fields
        self.listing = FileListing(self._blobs)

    def entry(self, path: Path) -> FileInfo | None:
        name = self._name(path)
        if name not in self._blobs:
            return FileInfo(FileType.FOLDER) if name in self.listing.folders else None
        mode, _, blob, size = self._blobs[name]
        return FileInfo(
            FileType.LINK if mode == _LINK_MODE else FileType.FILE,
            int(size) if size.isdigit() else 0,
            blob,
        )

    def names(self, folder: Path) -> list[str]:
        return list(self.listing.folders.get(self._name(folder), ()))

    def content(self, path: Path) -> bytes:
        return git.run(self._root, "cat-file", "blob", self._blobs[self._name(path)][2])

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()
