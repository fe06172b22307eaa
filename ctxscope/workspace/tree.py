"""A tree is the read-only view of the files that an agent in some directory would see."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import well_formed
from ctxscope.workspace import git
from ctxscope.workspace.backends import (
    Backend,
    Disk,
    FileInfo,
    FileListing,
    FileType,
    FullCheckout,
    Revision,
)
from ctxscope.workspace.git_objects import Objects
from ctxscope.workspace.paths import ProjectPaths, git_root, is_on_another_share

LARGEST_FILE = 16 << 20
_MOST_LINKS = 40
_MOST_FILES_OUTSIDE_GIT = 200_000
_NEVER_SEARCHED = (".git", ".venv", "node_modules", "__pycache__")
_DISK = Disk()


class Tree:
    """A tree holds a project's files, from the work tree or a revision, and those around them.

    With `project_only`, nothing outside the project or ignored by git exists, there are no
    environment variables, folders list in sorted order and CRLF reads as LF: every checkout of
    a commit then looks the same. Paths are absolute.
    """

    def __init__(
        self,
        root: Path,
        *,
        revision: str | Revision | None = None,
        project_only: bool = False,
        is_full: bool = False,
    ) -> None:
        """With `is_full`, which `project_only` implies, the work tree reads as a full checkout."""
        self.root = root
        self.project_only = project_only
        self.is_repository = git_root(root) == root
        if revision is not None and not self.is_repository:
            raise CtxscopeError(f"{root} is not in a git repository, so it has no {revision!r}")
        if isinstance(revision, str):
            revision = Revision(Objects(root), git.commit(root, revision))
        self._revision = revision
        self._is_full = (is_full or project_only) and self.is_repository
        self._way_to_root = {root, *root.parents}
        self._entries: dict[Path, FileInfo | None] = {}
        self._listed: dict[Path, list[str]] = {}
        self._missing: git.MissingFilesError | None = None
        self.paths = ProjectPaths(str(root))

    @classmethod
    def around(
        cls,
        directory: Path,
        *,
        revision: str | None = None,
        project_only: bool = False,
        is_full: bool = False,
    ) -> "Tree":
        """Return the tree of the project that holds a directory."""
        root = git_root(directory) or directory
        return cls(root, revision=revision, project_only=project_only, is_full=is_full)

    @property
    def environment(self) -> Mapping[str, str]:
        return {} if self.project_only else os.environ

    @property
    def files(self) -> list[str]:
        """List the files that git does not ignore: sorted, relative and with `/`."""
        return self._listing.files

    @property
    def folders(self) -> list[str]:
        """List the root, as `.`, and every folder that holds one of `files`, sorted."""
        return sorted(self._listing.folders)

    @property
    def submodules(self) -> list[str]:
        return self._listing.submodules

    def is_submodule(self, folder: Path) -> bool:
        store = self._store(folder)
        return isinstance(store, Revision | FullCheckout) and store.is_submodule(folder)

    def require_all_files(self) -> None:
        """Raise the error of a missing file that a reader passed over, as a client would."""
        if self._missing:
            raise self._missing

    def depends_on(self, name: str, *, is_new_or_gone: bool) -> bool:
        """Say whether a change to this file could change anything that has been read."""
        path = self.root / name
        if path in self._entries or not is_new_or_gone:
            return path in self._entries
        folders = [folder for folder in path.parents if folder.is_relative_to(self.root)]
        is_probed = any(f in self._entries and not self._entries[f] for f in folders)
        return is_probed or "_listing" in vars(self) or any(f in self._listed for f in folders)

    def down_to(self, folder: Path) -> list[Path]:
        """Return the folders from the root to one of the project's, both included."""
        return [f for f in (*reversed(folder.parents), folder) if f.is_relative_to(self.root)]

    def has_on_the_way(self, folder: Path, *names: str) -> bool:
        """Say whether any folder from the root to this one holds one of these names."""
        return any(self.entry(step / name) for step in self.down_to(folder) for name in names)

    def name(self, path: Path) -> str:
        """Return a path as reports write it."""
        return self.paths.relative(str(path))

    def path_in_prompt(self, path: Path) -> str:
        """Write a path in full, as clients do, unless sizes must not depend on the checkout."""
        return well_formed(self.name(path) if self.project_only else str(path))

    def resolve(self, path: Path) -> Path | None:
        """Return where a path really leads, or None if it leads nowhere or round in a loop."""
        resolved = Path(path.anchor)
        pending = list(reversed(path.parts[1:]))
        links = 0
        while pending:
            name = pending.pop()
            step = resolved.parent if name == ".." else resolved / name
            entry = self._entry(step)
            if entry is None or (links := links + (entry.type is FileType.LINK)) > _MOST_LINKS:
                return None
            if entry.type is not FileType.LINK:
                resolved = step
                continue
            target = resolved / git.file_name(self._content(step) or b"")
            resolved = Path(target.anchor)
            pending += reversed(target.parts[1:])
        return resolved

    def entry(self, path: Path) -> FileInfo | None:
        """Return what a path leads to."""
        real = self.resolve(path)
        return self._entry(real) if real else None

    def is_file(self, path: Path) -> bool:
        return (entry := self.entry(path)) is not None and entry.type is FileType.FILE

    def is_folder(self, path: Path) -> bool:
        return (entry := self.entry(path)) is not None and entry.type is FileType.FOLDER

    def read_bytes(self, path: Path) -> bytes | None:
        """Return None unless a regular file can be read there. Refuse one past the limit."""
        real = self.resolve(path)
        if not real or not (entry := self._entry(real)) or entry.type is not FileType.FILE:
            return None
        if entry.size > LARGEST_FILE:
            raise CtxscopeError(
                f"{self.name(path)} is over {LARGEST_FILE >> 20} MiB, too large to read"
            )
        content = self._content(real)
        return content.replace(b"\r\n", b"\n") if content and self.project_only else content

    def read(self, path: Path) -> str | None:
        """Read a file as text. A byte-order mark is kept, since agents differ on it."""
        content = self.read_bytes(path)
        return None if content is None else content.decode(errors="replace")

    def children(self, folder: Path) -> list[Path]:
        """List a folder in the file system's order, which is the order that some agents load in."""
        real = self.resolve(folder)
        if not real or not self.is_folder(real):
            return []
        with self._noting_what_is_missing():
            names = self._listed[real] = self._store(real).names(real)
        visible = (name for name in names if self._entry(real / name))
        return [folder / name for name in (sorted(visible) if self.project_only else visible)]

    def walk(self, folder: Path) -> Iterator[Path]:
        """Yield every file below a folder, depth first, through links but into no folder twice."""
        seen = set()
        pending = [folder]
        while pending:
            path = pending.pop()
            if self.is_file(path):
                yield path
            elif (real := self.resolve(path)) not in seen:
                seen.add(real)
                pending += reversed(self.children(path))

    def changed(self) -> bool:
        """Say whether anything that was looked at has since been saved, made or removed."""
        entries = ((path, entry) for path, entry in self._entries.items() if self._is_visible(path))
        return any(self._store(path).entry(path) != entry for path, entry in entries) or any(
            self._store(folder).names(folder) != names for folder, names in self._listed.items()
        )

    def _entry(self, path: Path) -> FileInfo | None:
        if self.project_only and path in self._way_to_root:
            return FileInfo(FileType.FOLDER)
        if path not in self._entries:
            with self._noting_what_is_missing():
                is_visible = self._is_visible(path)
                self._entries[path] = self._store(path).entry(path) if is_visible else None
        return self._entries[path]

    def _is_visible(self, path: Path) -> bool:
        if not self.project_only:
            return not is_on_another_share(path, self.root)
        if not path.is_relative_to(self.root):
            return False
        if self._revision or self._is_full:
            return bool(self._revision) or self._checkout.holds(path)
        return self._listing.holds(path.relative_to(self.root).as_posix())

    def _store(self, path: Path) -> Backend:
        if not (self._revision or self._is_full) or not path.is_relative_to(self.root):
            return _DISK
        return self._revision or self._checkout

    def _content(self, path: Path) -> bytes | None:
        with self._noting_what_is_missing(), suppress(OSError):
            return self._store(path).content(path)
        return None

    @contextmanager
    def _noting_what_is_missing(self) -> Iterator[None]:
        try:
            yield
        except git.MissingFilesError as error:
            self._missing = self._missing or error
            raise

    @cached_property
    def _checkout(self) -> FullCheckout:
        return FullCheckout(self.root)

    @cached_property
    def _listing(self) -> FileListing:
        if not self.is_repository:
            return FileListing(_files_below(self.root))
        return (self._revision or self._checkout).listing


def _files_below(root: Path) -> Iterator[str]:
    """Outside git there is no list of what is ignored, so the search is bounded."""
    found = 0
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in _NEVER_SEARCHED]
        links = [name for name in folders if Path(folder, name).is_symlink()]
        prefix = Path(folder).relative_to(root)
        yield from ((prefix / name).as_posix() for name in files + links)
        if (found := found + len(files) + 1) > _MOST_FILES_OUTSIDE_GIT:
            raise CtxscopeError(
                f"{root} is not a git repository and holds over {_MOST_FILES_OUTSIDE_GIT:,} files; "
                "run ctxscope in a project's own folder"
            )
