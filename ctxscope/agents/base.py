"""An agent subclasses these to read its logs. Nothing outside its package knows more about it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_128

from ctxscope.agents.folder_memo import once_for_each_path
from ctxscope.agents.planning import Planner
from ctxscope.model.compaction import CompactionPlan, PartFate
from ctxscope.model.document import Part, UnseenPiece, Window
from ctxscope.model.enums import Fidelity, Missing, WindowSource
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.profile import AgentProfile
from ctxscope.model.segment import Message, Segment, Step, Todo
from ctxscope.model.session import Progress
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn
from ctxscope.model.usage import Prices, Usage
from ctxscope.wire.json_values import Json, as_objects, as_text
from ctxscope.workspace.paths import ProjectPaths

THREAD_MARK = "#"
"""In a reference, this separates a log from one of several sessions that it holds."""

_CHUNK = 1 << 18
_GUESSED_WINDOW = 128_000
_CLOSED_TODO_STATES = ("completed", "cancelled", "deleted")


class SessionInfo(NamedTuple):
    """A log says this about its session as a whole."""

    id: str
    title: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    started: datetime | None = None
    updated: datetime | None = None


class LogAddress(NamedTuple):
    """A session is a file, or one of the threads that a file or a database holds."""

    path: Path
    thread: str | None = None

    @property
    def ref(self) -> str:
        return str(self.path) if self.thread is None else f"{self.path}{THREAD_MARK}{self.thread}"

    @classmethod
    def of(cls, ref: str) -> "LogAddress":
        if os.path.exists(ref) or THREAD_MARK not in ref:
            return cls(Path(ref))
        path, _, thread = ref.rpartition(THREAD_MARK)
        return cls(Path(path), thread)


class StoredLog(NamedTuple):
    """This log lies in the agent's own folders."""

    id: str
    path: Path
    is_subagent: bool = False
    thread: str | None = None
    """A session that shares its file with others has this, and the two fields that follow."""
    written: float | None = None
    directory: str | None = None

    @property
    def address(self) -> LogAddress:
        return LogAddress(self.path, self.thread)


class SubagentLog(NamedTuple):
    """A session started this one."""

    ref: str
    label: str
    open: Callable[[], "Log"]
    stamp: object
    """This changes whenever the log does."""
    type: str = ""
    """This is empty if only the call that started the subagent says it."""
    task: str = ""
    """This is the subagent's first message, by which that call is found."""


class AutomaticCompaction(NamedTuple):
    after_turn: int
    size: int
    """The context had grown to this many tokens, by the agent's own measure."""


class HookRuns(NamedTuple):
    """A log records this many runs of ctxscope's own hook."""

    succeeded: int = 0
    failed: int = 0


class Log(ABC):
    """A log gives the turns of one session. Turn numbers count from 1 and are always in range.

    A reader sets `turns` and `paths`, and writes the four abstract methods. It overrides the
    others only where its log knows more than the default.
    """

    turns: Sequence[Turn]
    """A turn's parent always comes before it. The session adds the costs."""
    paths: ProjectPaths
    may_outgrow_threshold = False
    """Some agents cannot always compact, so a larger request says nothing of their threshold."""

    @abstractmethod
    def info(self) -> SessionInfo: ...

    @abstractmethod
    def step(self, turn: int) -> Step:
        """Return a turn's change. With no parent, or after a compaction, it lists all messages."""

    @abstractmethod
    def request(self, turn: int) -> Json:
        """Return the body in the provider's own shape, without what the log lacks."""

    @abstractmethod
    def activity(self, turn: int) -> Activity: ...

    @property
    def warnings(self) -> Sequence[str]:
        return ()

    @property
    def notices(self) -> Sequence[str]:
        """These are printed as warnings, but are about the session and not a fault of its log."""
        return ()

    @property
    def unknown_records(self) -> Mapping[str, int]:
        """Count the records that the reader passed over, by type."""
        return {}

    def client_version(self, turn: int) -> str | None:
        return None

    def subagents(self) -> Sequence[SubagentLog]:
        return ()

    def summary_requests(self) -> Sequence[SubagentLog]:
        """List the logs of the requests that wrote a summary, where the agent keeps those apart."""
        return ()

    def request_id(self, turn: int) -> str:
        """Return the provider's id for the turn's reply, if the log has it."""
        return ""

    def tail_start(self) -> int | None:
        """Return an offset from which `open_tail` finds the last turn and all that follow it."""
        return None

    def hook_runs(self) -> HookRuns:
        return HookRuns()

    def unseen_head(self, turn: int) -> Sequence[UnseenPiece]:
        """List what the log says of the sizes of a system prompt and tools that it lacks."""
        return ()

    def logged_prices(self, model: str) -> Prices | None:
        """Return the prices that the agent's own cost figures imply."""
        return None

    def missing(self, turn: int) -> Sequence[Missing]:
        """List what the model received on this turn and the log does not hold."""
        return ()

    def fidelity(self, turn: int) -> Fidelity:
        return Fidelity.PARTIAL if self.missing(turn) else Fidelity.REBUILT

    def usage(self, turn: int) -> Sequence[Usage]:
        """List the passes of a model that the turn was billed for. By default there is one."""
        logged = self.turns[turn - 1]
        if logged.reported is None:
            return ()
        read = logged.cache_read or 0
        written = logged.cache_write or 0
        return [
            Usage(
                model=logged.model,
                uncached=logged.reported - read - written,
                cache_read=read,
                cache_write=written,
                output=logged.output or 0,
            )
        ]

    def window(self, turn: int, model: str) -> Window:
        """Return the window that the log states, or else the agent's own for this model."""
        return Window(_GUESSED_WINDOW, WindowSource.GUESS)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        """Return the size at which the agent compacts by itself, if it does."""
        return None

    def automatic_compactions(self) -> Sequence[AutomaticCompaction]:
        """List the compactions that the context's size is known to have set off."""
        return ()

    @property
    def ends_on_compaction(self) -> bool:
        """Say whether the agent has compacted since its last request."""
        return False

    def messages_after_compaction(self) -> Sequence[Message]:
        """If the log ends on a compaction, return what it holds of the next request."""
        return ()

    def may_add_typed_text(self, turn: int) -> bool:
        """A log that can cheaply rule this out spares a search for prompts from reading a step."""
        return True

    def unsent_messages(self, turn: int) -> Sequence[Message]:
        """Return what the user typed after a turn, if a compaction or the log's end came next."""
        return ()

    def reply_and_results(self, turn: int) -> Sequence[Message]:
        """Return the turn's reply and the results of its calls, as far as the log holds them."""
        return ()

    def compaction_plan(
        self, turn: int, parts: Sequence[Part], reply_and_results: Sequence[Part]
    ) -> CompactionPlan:
        """Apply the agent's compaction policy to a document and to what followed it."""
        why = "This source has no compaction policy."
        kept = (PartFate.kept(part, why) for part in (*parts, *reply_and_results))
        return CompactionPlan(tuple(kept), usual_summary=0, reloaded_file="system prompt")

    def name_read_tools(self, names: Sequence[str]) -> None:  # noqa: B027
        """Take these tools to read files, if the source does not say what its tools do."""

    def refresh(self) -> bool:
        """Read what was written since the last read, and return whether there was anything."""
        return False


class LogStore(ABC):
    """A store finds and opens one agent's logs."""

    @abstractmethod
    def recognises(self, record: Json) -> bool:
        """Return whether a record can only have come from one of this agent's logs."""

    @abstractmethod
    def open(self, log: Path, progress: Progress) -> Log: ...

    def recognises_file(self, start: bytes, log: Path) -> bool:
        """Recognise a log whose lines are not JSON objects, given its first bytes."""
        return False

    def open_at(self, address: LogAddress, progress: Progress) -> Log:
        path, thread = address
        return (
            self.open(path, progress)
            if thread is None
            else self.open_thread(path, thread, progress)
        )

    def lookalike(self, record: Json) -> str | None:
        """Name what a record belongs to, if it only resembles this agent's and would be misread."""
        return None

    def open_thread(self, log: Path, thread: str, progress: Progress) -> Log:
        """Open one of several sessions that a single file holds."""
        raise CtxscopeError(f"{log} holds only one session, so it has no subagent {thread!r}")

    def open_bodies(self, name: str, bodies: Sequence[object]) -> Log | None:
        """Open request bodies that a program holds in memory, if this store reads such."""
        return None

    def open_tail(self, log: Path, offset: int) -> Log | None:
        """Read a log as if it began at an offset that `Log.tail_start` gave."""
        return None

    def related_files(self, log: Path) -> Iterable[Path]:
        """List the other files that a session's figures can depend on, without reading the log.

        Some need not exist. A stored result is valid while all of them are as they were.
        """
        return ()

    def content_of(self, address: LogAddress) -> Iterator[bytes]:
        """Yield all that a session's figures depend on. A stored result is kept by its hash."""
        yield from _chunks(address.path)
        yield from map(_hash_of, sorted(set(self.related_files(address.path)) - {address.path}))

    def log_folder(self) -> Path | None:
        return None

    def stored_logs(self) -> Iterator[StoredLog]:
        """Raise `CtxscopeError` if some cannot be listed. Those that were yielded still count."""
        return iter(())

    def directory_of(self, log: Path) -> str | None:
        """Return the directory in which a log says that its session started."""
        return None


class HookInput(NamedTuple):
    """An agent passes this to a hook or a status line that it runs."""

    log: str
    window: int | None
    wants_context: bool
    """The agent has just compacted, and will send the model whatever is printed."""
    just_compacted: bool
    """The agent has made no request since it compacted."""


class IntegrationKind(StrEnum):
    HOOK = "hook"
    STATUS_LINE = "statusline"


class Integration(NamedTuple):
    """An agent's settings can make it run one of ctxscope's commands."""

    kind: IntegrationKind
    is_set_up: bool
    fault: str | None = None
    """This says why it cannot work. It quotes nothing from the settings."""


class Agent(NamedTuple):
    name: str
    logs: LogStore | None
    planner: Planner | None
    profile: AgentProfile = AgentProfile()
    newest_tested: str | None = None
    """The conformance suite runs this version of the client, and the repo view follows it."""
    unlisted_prices: Callable[[Usage], Prices | None] | None = None
    """This prices the agent's own models, until the catalog lists them."""
    find_integrations: Callable[[Path], Sequence[Integration]] | None = None
    read_hook_input: Callable[[Json], HookInput | None] | None = None
    find_forged_notice: Callable[[Segment], int | None] | None = None
    """This returns the offset of text that poses as one of the agent's own notices."""


def _chunks(path: Path) -> Iterator[bytes]:
    yield os.fsencode(path) + b"\0"
    if os.path.isfile(path):
        with path.open("rb", 0) as file:
            yield from iter(partial(file.read, _CHUNK), b"")
            yield b"\0%d\0" % file.tell()


@once_for_each_path
def _hash_of(path: Path) -> bytes:
    """Many sessions can depend on the same file, which is then read once for all of them."""
    found = xxh3_128()
    for chunk in _chunks(path):
        found.update(chunk)
    return found.digest()


def subagent_file(path: Path, label: str, open_log: Callable[[], Log]) -> SubagentLog:
    try:
        status = path.stat()
    except OSError:
        return SubagentLog(str(path), label, open_log, None)
    return SubagentLog(str(path), label, open_log, (status.st_size, status.st_mtime_ns))


def parse_todos(items: object, text_key: str) -> tuple[Todo, ...]:
    """Read a to-do list, which every agent's planning tool writes in nearly the same way."""
    return tuple(
        Todo(one_line(as_text(item.get(text_key))), item.get("status") not in _CLOSED_TODO_STATES)
        for item in as_objects(items)
    )
