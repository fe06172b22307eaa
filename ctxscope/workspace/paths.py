"""This module finds the project that holds a directory, and writes paths inside it."""

import os
import re
import unicodedata
from functools import cache, lru_cache, partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

_LARGEST_READ = 8 << 20
_LONGEST_PATH = 4096
_PATHS_REMEMBERED = 4096
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_LONG_PATH_MARK = re.compile(r"^\\\\\?\\(?=[A-Za-z]:)")


def git_root(directory: Path) -> Path | None:
    """Return the work tree that holds a directory."""
    try:
        return next((d for d in (directory, *directory.parents) if (d / ".git").exists()), None)
    except OSError:  # A log can name a directory that this user may not enter.
        return None


def worktrees(root: Path) -> list[Path]:
    """Return every work tree of the repository at `root`, that one first."""
    common = _common_folder(root)
    linked = (_linked(file, file.parent) for file in sorted(common.glob("worktrees/*/gitdir")))
    trees = [folder.parent for folder in (common, *linked) if folder and folder.name == ".git"]
    return list(dict.fromkeys([root, *trees]))


def main_worktree(root: Path) -> Path:
    """A bare repository has no main work tree, so its own folder stands for one."""
    common = _common_folder(root)
    if common.name in (".git", ".bare"):
        return common.parent
    return common if (common / "worktrees").is_dir() else root


def _common_folder(root: Path) -> Path:
    own = _linked(root / ".git", root)
    return (_linked(own / "commondir", own) or own) if own else root / ".git"


def _linked(file: Path, base: Path) -> Path | None:
    """Return the path that one of git's one-line link files points to."""
    try:
        target = file.read_text("utf-8", "surrogateescape").strip().removeprefix("gitdir: ")
        return (base / target).resolve()
    except (OSError, ValueError):
        return None


def recorded_path(path: str) -> PurePath:
    """Read a path from a log, which may have been written on another system."""
    path = without_long_path_mark(unicodedata.normalize("NFC", path))
    return PureWindowsPath(path) if _WINDOWS_PATH.match(path) else PurePosixPath(path)


def is_same_folder(one: PurePath, other: PurePath) -> bool:
    """Only the disk knows its links, and whether letter case matters to it."""
    if recorded_path(str(one)) == recorded_path(str(other)):
        return True
    try:
        return is_local(one) and is_local(other) and Path(one).samefile(other)
    except (OSError, ValueError):
        return False


def is_local(path: PurePath) -> bool:
    """Looking at a network share that a log names would make a connection."""
    return Path(path).is_absolute() and not Path(path).anchor.startswith(("//", "\\\\"))


def is_on_another_share(path: PurePath, own: PurePath) -> bool:
    """Say whether a path is on a network share that the user has not chosen to use.

    Windows signs in to a share as soon as a path on it is looked at. The user's shares are the one
    that holds `own`, and those in environment variables, such as the home folder's.
    """
    if not path.drive.startswith("\\\\"):
        return False
    share = recorded_path(str(path)).drive.lower()
    chosen = (recorded_path(place).drive.lower() for place in (str(own), *os.environ.values()))
    return share.startswith("\\\\") and share not in chosen


def without_long_path_mark(path: str) -> str:
    return _LONG_PATH_MARK.sub("", path)


@lru_cache(_PATHS_REMEMBERED)
def is_inside(path: str) -> bool:
    """Say whether a path, as reports write it, is the project's own."""
    return not (path.startswith("~/") or recorded_path(path).is_absolute())


class ProjectPaths:
    """This writes paths relative to the root of the project that a session ran in."""

    def __init__(self, cwd: str | None) -> None:
        root = git_root(Path(cwd)) if cwd and is_local(Path(cwd)) else None
        self._on_disk = Path(root or cwd or "")
        self.root = recorded_path(str(root or cwd or ""))
        self._is_root = cache(partial(is_same_folder, self._on_disk))
        self.relative = lru_cache(_PATHS_REMEMBERED)(self._relative)

    def _relative(self, path: str) -> str:
        """Make a path inside the project relative, with `/`. Leave any other unchanged."""
        full = recorded_path(path)
        if not self.root.parts:
            return path
        # The usual case, spared pathlib's slow comparison.
        if full.parts[: len(self.root.parts)] == self.root.parts:
            return "/".join(full.parts[len(self.root.parts) :]) or "."
        if full.is_relative_to(self.root):
            return full.relative_to(self.root).as_posix()
        if isinstance(self.root, PureWindowsPath) and not PureWindowsPath(path).anchor:
            return path.replace("\\", "/")
        folders = Path(path).parents if len(path) <= _LONGEST_PATH else ()
        alias = next(filter(self._is_root, folders), None)
        return recorded_path(Path(path).relative_to(alias).as_posix()).as_posix() if alias else path

    def read(self, path: str) -> str | None:
        """Return an instruction file as it is on disk now, if it is there."""
        file = self._on_disk / path
        try:
            if is_local(file) and file.is_file() and file.stat().st_size <= _LARGEST_READ:
                return file.read_bytes().decode("utf-8-sig", "replace")
        except (OSError, ValueError):
            pass
        return None
