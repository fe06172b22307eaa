"""This module reads a repository's objects through one git process, which never fetches."""

import weakref
from pathlib import Path
from typing import NamedTuple

from ctxscope.workspace import git

FOLDER_MODE = "40000"
LINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class GitEntry(NamedTuple):
    """A commit or the index holds a file, a link, a folder or a submodule like this."""

    mode: str
    id: str


class Objects:
    """Revisions that share this parse each folder that they have in common once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._requests: dict[str, _Batch] = {}
        self._folders: dict[str, dict[str, GitEntry]] = {}
        self._sizes: dict[str, int | None] = {}

    def size(self, id_: str) -> int | None:
        """Return None if this clone lacks the object."""
        if id_ not in self._sizes:
            self._sizes[id_] = self._batch("--batch-check").size(id_)
        return self._sizes[id_]

    def content(self, id_: str) -> bytes | None:
        batch = self._batch("--batch")
        return None if (size := batch.size(id_)) is None else batch.read(size)

    def folder(self, id_: str) -> dict[str, GitEntry] | None:
        """Return the entries of a tree, or of a commit's root."""
        if id_ not in self._folders:
            if (content := self.content(f"{id_}^{{tree}}")) is None:
                return None
            self._folders[id_] = _parse_tree(content, len(id_) // 2)
        return self._folders[id_]

    def _batch(self, flag: str) -> "_Batch":
        if flag not in self._requests or self._requests[flag].has_ended:
            self._requests[flag] = _Batch(self.root, flag)
        return self._requests[flag]


class _Batch:
    def __init__(self, root: Path, flag: str) -> None:
        process = git.start(root, "cat-file", flag)
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout
        self.has_ended = False
        weakref.finalize(self, process.communicate)

    def size(self, id_: str) -> int | None:
        self._input.write(f"{id_}\n".encode())
        self._input.flush()
        header = self._output.readline().split()
        # Some versions of git stop at an object that they may not fetch.
        self.has_ended = not header
        return int(header[-1]) if header and header[-1].isdigit() else None

    def read(self, size: int) -> bytes:
        return self._output.read(size + 1)[:-1]


def _parse_tree(content: bytes, id_length: int) -> dict[str, GitEntry]:
    entries = {}
    start = 0
    while start < len(content):
        end = content.index(b"\0", start) + 1
        mode, _, name = content[start : end - 1].partition(b" ")
        start = end + id_length
        entries[git.file_name(name)] = GitEntry(mode.decode(), content[end:start].hex())
    return entries
