"""What ctxscope needs from an agent. Nothing outside an agent's package knows more of it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from ctxscope.agents.planning import Planner
from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.segment import Message, Step
from ctxscope.model.session import Progress, Subagent
from ctxscope.model.turn import Activity, Turn, Usage
from ctxscope.model.vocabulary import Fidelity
from ctxscope.wire.values import Json
from ctxscope.workspace.projects import ProjectPaths

THREAD_MARK = "#"
"""In a reference, sets a log apart from one of several sessions that it holds."""


class About(NamedTuple):
    """What a log says of its session as a whole."""

    id: str
    title: str | None
    cwd: str | None
    branch: str | None
    started: datetime | None
    updated: datetime | None


class StoredLog(NamedTuple):
    """A log in an agent's own folders."""

    id: str
    path: Path
    is_subagent: bool = False


class Log(Protocol):
    """One session of a log. Turn numbers count from 1 and are in range."""

    @property
    def turns(self) -> Sequence[Turn]:
        """A turn's parent always comes before it. Costs are left for assembly to add."""

    @property
    def warnings(self) -> Sequence[str]: ...

    @property
    def paths(self) -> ProjectPaths: ...

    def about(self) -> About: ...

    def subagents(self) -> Sequence[Subagent]: ...

    def step(self, turn: int) -> Step:
        """Always the whole list for a turn with no parent, and for the first after a compaction."""

    def request(self, turn: int) -> Json:
        """The body in the provider's own shape, less what the log lacks."""

    def fidelity(self, turn: int) -> Fidelity: ...

    def activity(self, turn: int) -> Activity: ...

    def usage(self, turn: int) -> Sequence[Usage]: ...

    def window(self, turn: int, model: str) -> Window:
        """What the log, or else the agent's own table and settings, says."""

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        """The size at which the agent compacts on its own."""

    def aftermath(self, turn: int) -> Sequence[Message]:
        """The turn's reply and the results of its calls, as far as the log holds them."""

    def outlook(self, turn: int, parts: Sequence[Part], aftermath: Sequence[Part]) -> Outlook:
        """The agent's compaction policy, applied to a counted document and what followed it."""

    def refresh(self) -> bool:
        """Read what was written since, and say whether there was anything."""


class LogStore(Protocol):
    """The half of an agent that finds and reads its logs."""

    def log_folder(self) -> Path | None: ...

    def stored_logs(self) -> Iterator[StoredLog]: ...

    def directory_of(self, log: Path) -> str | None:
        """The directory that a log records its session as starting in."""

    def recognises(self, record: Json) -> bool:
        """Whether a record can only have come from one of this agent's logs."""

    def open(self, log: Path, thread: str | None, progress: Progress) -> Log: ...


class Event(NamedTuple):
    """What an agent tells a hook or a status line that it runs."""

    log: str
    window: int | None
    wants_context: bool
    """Whether it has just compacted, and will send the model what is printed."""
    is_emptied: bool
    """Whether it has made no request since a compaction."""


class Agent(NamedTuple):
    name: str
    logs: LogStore | None
    planner: Planner | None
    read_event: Callable[[Json], Event | None] | None = None
