"""Which findings a config leaves out."""

from typing import NamedTuple

from ctxscope.analysis.advice.finding import Finding
from ctxscope.workspace.globs import Paths


class Ignore(NamedTuple):
    rule: str | None = None
    """None for every rule."""
    paths: tuple[str, ...] = ()
    """Lines as in a .gitignore. With none, it holds everywhere."""
    folder: str = ""
    """Where that .gitignore would lie: "" for the project's root, or ending in `/`."""

    def holds(self, finding: Finding) -> bool:
        if self.rule not in (None, finding.rule):
            return False
        if not self.paths:
            return True
        if not finding.path or not finding.path.startswith(self.folder):
            return False
        return bool(Paths([finding.path.removeprefix(self.folder)]).matching(self.paths))
