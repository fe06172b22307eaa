"""A context holds the files and settings where a session starts, and the issues found there."""

from pathlib import Path

from ctxscope.agents.gemini_cli.log import locations
from ctxscope.agents.gemini_cli.settings import Settings
from ctxscope.agents.planning import IssueCollector
from ctxscope.wire.json_values import as_object, as_text, parse
from ctxscope.workspace.tree import Tree


class PlanContext(IssueCollector):
    def __init__(self, tree: Tree, directory: Path) -> None:
        super().__init__(tree)
        self.directory = directory
        self.home = None if tree.project_only else locations.home().absolute()
        self.settings = Settings(tree, directory)

    @property
    def private_memory(self) -> Path | None:
        """Return the index that the client keeps for this project, outside it."""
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
