"""An agent subclasses these to say what a new session would send, from the files alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.mcp_config import server_text
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind, Origin, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_texts
from ctxscope.wire.segments import display_text
from ctxscope.workspace.tree import Tree

_LONGEST_MESSAGE = 400
_GUESSED_WINDOW = 200_000


class FirstInput(NamedTuple):
    """The user begins the session with this."""

    prompt: str | None = None
    reads: tuple[Path, ...] = ()
    """The agent then reads these files, in order."""


class Assumptions(NamedTuple):
    """A plan takes these for granted, where the project's files do not say."""

    approves_imports: bool = False
    """The user has approved the imports that leave the start directory."""
    counts_plugins: bool = True


def unmatched_rule_issue(path: str, patterns: str, line: int | None = None) -> LoadIssue:
    message = f"never loads: no file in the project matches {one_line(patterns, 80)}"
    return LoadIssue(
        cause=LoadIssueKind.DEAD_GLOB, path=path, message=message, line=line, subject=patterns
    )


class Plan(ABC):
    """A plan predicts a session that has not begun. A segment made from a file sets its `path`.

    A planner writes the two abstract methods, and overrides the others for what its agent does.
    """

    @abstractmethod
    def messages(self, first_input: FirstInput) -> Sequence[Message]: ...

    @abstractmethod
    def request(self, first_input: FirstInput) -> Json:
        """Return the body in the provider's own shape, without the vendor's own text."""

    @property
    def issues(self) -> Sequence[LoadIssue]:
        """List what the agent would silently cut or skip, and what cannot be measured."""
        return ()

    def head(self) -> Message:
        """Return the vendor's tools and system prompt, as sizes without text."""
        return Message(role="system", segments=())

    def on_demand(self) -> Sequence[Segment]:
        """List each rule, nested file and skill that could be sent later, with its trigger."""
        return ()

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        """Pair project files with what reading them injects. One file stands for all like it."""
        return ()

    def unmatched(self) -> Iterable[LoadIssue]:
        """Find the rules whose patterns match no file. This is slow, so `issues` leaves it out."""
        return ()

    def servers(self) -> Sequence[ServerConfig]:
        return ()

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        """Return what the agent sends for a server. By default that is all, from the start."""
        texts = (offer.instructions, *map(display_text, offer.tools))
        return ServerSegments([server_text(server, text) for text in texts])

    def window(self) -> Window:
        return Window(_GUESSED_WINDOW, WindowSource.GUESS)

    def threshold(self, window: int) -> int | None:
        return None

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        raise CtxscopeError("this agent does not document what it keeps when it compacts")


class Planner(ABC):
    """A planner makes one agent's plans."""

    default_model: str
    marker_files: tuple[str, ...]
    """A project that holds one of these is set up for this agent in particular."""
    other_files: tuple[str, ...] = ()
    """These give the agent something too, but do not make it the project's default."""
    start_files: tuple[str, ...] = ()
    """A file with one of these names loads only if the session starts in or below its folder."""

    @abstractmethod
    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan: ...

    def chosen_model(self, tree: Tree, directory: Path) -> str:
        """Return the model that the agent's settings choose, or else its default."""
        return self.default_model

    def is_set_up(self, tree: Tree, directory: Path) -> bool:
        return tree.has_on_the_way(directory, *self.marker_files)

    def is_used(self, tree: Tree) -> bool:
        """Say whether any folder of a project holds a file for this agent."""
        if self.is_set_up(tree, tree.root):
            return True
        listing = "".join(f"/{file}/\n" for file in tree.files)
        return any(f"/{name}/" in listing for name in (*self.marker_files, *self.other_files))


class IssueCollector:
    """This names a tree's files, and keeps each issue that is found in them once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._issues: dict[LoadIssue, None] = {}

    @property
    def issues(self) -> list[LoadIssue]:
        return sorted(self._issues, key=lambda issue: (issue.path, issue.line or 0, issue.message))

    def name(self, path: Path) -> str:
        return well_formed(self.tree.name(path))

    def issue(
        self,
        cause: LoadIssueKind,
        path: Path,
        message: str,
        unsent: str = "",
        line: int | None = None,
        subject: str = "",
    ) -> None:
        message = one_line(message, _LONGEST_MESSAGE)
        self._issues[LoadIssue(cause, self.name(path), message, line, unsent, subject)] = None


def size_only_segment(id_: str, kind: Kind, label: str, tokens: int) -> Segment:
    """Make a segment for text of the vendor's, of which only the size is known."""
    return Segment(
        id=id_,
        kind=kind,
        label=label,
        origin=Origin.AGENT,
        text="",
        block_type=BlockType.SIZED,
        extent=(tokens,),
    )


def one_or_many(setting: object) -> list[str]:
    """Read a setting that takes a string or a list of them."""
    return as_texts(setting if isinstance(setting, list) else [setting])


def owning_folder(file: str, own_folder: str) -> str:
    """Return the folder that a file is for: the one that holds it, or holds `own_folder`."""
    before, is_within, _ = f"/{file}/".partition(f"/{own_folder}/")
    return (before if is_within else f"/{file}".rpartition("/")[0])[1:]
