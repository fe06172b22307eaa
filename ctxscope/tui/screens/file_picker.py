"""This dialog chooses a file of the project, to show what touching it costs."""

from collections.abc import Sequence

from rich.text import Text

from ctxscope.assembly.repo.view import RepoView
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.shorten import shorten
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.pager import fold
from ctxscope.tui.screens.picker import Picker

_MOST_RANKED = 5_000


class FileIndex:
    """This narrows the last answer while a query only grows, as it does when it is typed."""

    def __init__(self, files: Sequence[str]) -> None:
        self.files = files
        self._folded = [*map(fold, files)]
        self._query = ""
        self._found: Sequence[int] = range(len(files))

    def matching(self, words: str) -> list[str]:
        """Return the files that hold every word. A name that starts with the last is first."""
        query = fold(words).replace("\\", "/")
        folded = self._folded
        found = self._found if query.startswith(self._query) else range(len(folded))
        for word in query.split():
            found = [n for n in found if word in folded[n]]
        self._query = query
        self._found = found
        if query.strip() and len(found) <= _MOST_RANKED:
            last = query.split()[-1]
            found = sorted(found, key=lambda n: _rank(folded[n], last))
        return [*map(self.files.__getitem__, found)]


def _rank(path: str, word: str) -> tuple[bool, bool]:
    return path != word, not path.rpartition("/")[2].startswith(word)


class FilePicker(Picker[str]):
    def __init__(self, navigator: Navigator) -> None:
        super().__init__("What would touching a file cost?", "Words from its path")
        self._navigator = navigator
        self._index: FileIndex | None = None
        self.choices.empty = "Listing files…"

    def on_mount(self) -> None:
        self._navigator.ask("files", "Listing files", _index, self._keep, self._fail)

    def on_unmount(self) -> None:
        self._navigator.worker.abandon("files")

    def _keep(self, index: FileIndex) -> None:
        self._index = index
        self.choices.empty = "No file matches." if index.files else "This project has no files."
        self.relist()

    def _fail(self, error: CtxscopeError) -> None:
        self.choices.empty = one_line(str(error))
        self.choices.redraw()

    def matching(self, words: str) -> list[str]:
        if self._index is None:
            return []
        found = self._index.matching(words)
        files = numbers.plural(len(self._index.files), "file")
        self.frame.border_subtitle = f"{len(found):,} of {files} · enter add its read · esc close"
        return found

    def line(self, choice: str, width: int) -> Text:
        folder, slash, name = shorten(choice, width).rpartition("/")
        return Text.assemble((folder + slash, self.palette.muted), name)


def _index(session: Session) -> FileIndex:
    return FileIndex(session.tree.files if isinstance(session, RepoView) else ())
