"""Where a session starts: its files, its settings, and the notes taken while looking at them."""

from pathlib import Path

from ctxscope.agents.gemini_cli import store
from ctxscope.agents.gemini_cli.settings import Settings
from ctxscope.model.setup import Cause, Note
from ctxscope.model.text import well_formed
from ctxscope.wire.values import as_object, as_text, parse
from ctxscope.workspace.tree import Tree


class Site:
    def __init__(self, tree: Tree, directory: Path) -> None:
        self.tree = tree
        self.directory = directory
        self.home = None if tree.project_only else store.home().absolute()
        self.settings = Settings(tree, directory)
        self.notes: dict[Note, None] = {}

    @property
    def private_memory(self) -> Path | None:
        """The index that the client keeps for this project, outside it."""
        if not self.home:
            return None
        try:
            known = as_object(
                parse(self.tree.read_bytes(self.home / ".gemini/projects.json") or b"")
            )
        except ValueError:
            return None
        slug = as_text(as_object(known.get("projects")).get(str(self.directory)))
        return self.home / ".gemini/tmp" / slug / "memory/MEMORY.md" if slug else None

    def name(self, path: Path) -> str:
        return well_formed(self.tree.name(path))

    def spelled(self, path: Path) -> str:
        """As the client writes a path, unless figures must not depend on where the checkout is."""
        return self.name(path) if self.tree.project_only else well_formed(str(path))

    def note(
        self, cause: Cause, path: Path, message: str, unsent: str = "", line: int | None = None
    ) -> None:
        note = Note(cause=cause, path=self.name(path), message=message, line=line, unsent=unsent)
        self.notes[note] = None
