"""The half of an agent that says what a new session would send, from the files alone."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.segment import Message, Segment
from ctxscope.model.setup import Cause, Note
from ctxscope.model.text import one_line
from ctxscope.wire.values import Json
from ctxscope.workspace.tree import Tree


class Opening(NamedTuple):
    """How the user begins the session."""

    prompt: str | None = None
    reads: tuple[Path, ...] = ()
    """Files that the agent then reads, in order."""


def no_match(path: str, patterns: str, line: int | None = None) -> Note:
    message = f"never loads: no file in the project matches {one_line(patterns, 80)}"
    return Note(cause=Cause.DEAD_GLOB, path=path, message=message, line=line)


class Plan(Protocol):
    """A session that has not begun. A segment made from a file names it in `path`."""

    @property
    def notes(self) -> Sequence[Note]:
        """What the agent would cut or skip without a word, and what cannot be measured."""

    def head(self) -> Message:
        """The vendor's tools and system prompt, as sizes alone."""

    def messages(self, opening: Opening) -> Sequence[Message]: ...

    def request(self, opening: Opening) -> Json:
        """The body in the provider's own shape, less the vendor's own text."""

    def on_demand(self) -> Sequence[Segment]:
        """Each file that could be sent later: rules, nested files and skills, with its trigger."""

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        """What reading each project file injects. Of files that inject the same, the first only."""

    def unmatched(self) -> Iterable[Note]:
        """The project's rules whose patterns match none of its files. Slow, so not in `notes`."""

    def window(self) -> Window: ...

    def threshold(self, window: int) -> int | None: ...

    def outlook(self, parts: Sequence[Part]) -> Outlook: ...


class Planner(Protocol):
    @property
    def default_model(self) -> str: ...

    def is_set_up(self, tree: Tree, directory: Path) -> bool:
        """Whether the project holds files that are meant for this agent alone."""

    def plan(self, tree: Tree, directory: Path, model: str) -> Plan: ...
