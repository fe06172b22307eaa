"""What the planners have in common."""

from pathlib import Path

from ctxscope.model.segment import Form, Segment
from ctxscope.model.setup import Cause, Note
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.vocabulary import Kind, Origin
from ctxscope.wire.values import as_texts
from ctxscope.workspace.tree import Tree

_LONGEST_MESSAGE = 400


class Notebook:
    """Names a tree's files, and keeps each note that is taken on them once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._notes: dict[Note, None] = {}

    @property
    def notes(self) -> list[Note]:
        return sorted(self._notes, key=lambda note: (note.path, note.line or 0, note.message))

    def name(self, path: Path) -> str:
        return well_formed(self.tree.name(path))

    def spelled(self, path: Path) -> str:
        """As the client writes a path, unless figures must not depend on where the checkout is."""
        return self.name(path) if self.tree.project_only else well_formed(str(path))

    def note(
        self, cause: Cause, path: Path, message: str, unsent: str = "", line: int | None = None
    ) -> None:
        message = one_line(message, _LONGEST_MESSAGE)
        note = Note(cause=cause, path=self.name(path), message=message, line=line, unsent=unsent)
        self._notes[note] = None


def sized(id_: str, kind: Kind, label: str, tokens: int) -> Segment:
    """Text of the vendor's, of which only the size is known."""
    return Segment(
        id=id_,
        kind=kind,
        label=label,
        origin=Origin.AGENT,
        text="",
        form=Form.SIZED,
        extent=(tokens,),
    )


def one_or_many(setting: object) -> list[str]:
    """A setting that takes a string or a list of them."""
    return as_texts(setting if isinstance(setting, list) else [setting])


def owner(file: str, own_folder: str) -> str:
    """The folder that a project's file is for: the one that holds it, or holds `own_folder`."""
    before, is_within, _ = f"/{file}/".partition(f"/{own_folder}/")
    return (before if is_within else f"/{file}".rpartition("/")[0])[1:]
