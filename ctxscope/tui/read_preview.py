"""This module works out what reading one more file would add to a repo view."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import RepoView, open_repo
from ctxscope.model.document import Document, Part


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadCost:
    file: str
    before: Document
    parts: tuple[Part, ...]
    """The read brought these in."""
    tokens: int


class ReadPreview(NamedTuple):
    """Only the worker may use this."""

    file: str
    untouched: RepoView

    def open(self, options: Options) -> RepoView:
        view = self.untouched
        view.refresh()
        reads = (*options.reads, str(view.tree.root / self.file))
        return open_repo(Path(view.ref), replace(options, agent=view.agent, reads=reads), view.tree)

    def cost(self, document: Document) -> ReadCost:
        self.untouched.refresh()
        before = self.untouched.document()
        had = {(part.kind, part.text) for part in before.parts}
        parts = tuple(part for part in document.parts if (part.kind, part.text) not in had)
        return ReadCost(
            file=self.file, before=before, parts=parts, tokens=document.size - before.size
        )
