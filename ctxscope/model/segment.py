"""What agents produce: labelled pieces of a request, not yet counted."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.result_layout import SHELL_LAYOUT, ResultLayout


class BlockType(Enum):
    """The sort of content block a segment lies in, which decides the provider's overhead."""

    TEXT = auto()
    SCHEMA = auto()
    CALL = auto()
    RESULT = auto()
    THINKING = auto()
    HIDDEN_THINKING = auto()
    IMAGE = auto()
    PDF = auto()
    SIZED = auto()
    """Text that we don't have, and whose size in tokens is an estimate."""


class Todo(NamedTuple):
    text: str
    """Empty where only its state changes."""
    is_open: bool
    key: str = ""
    """Empty for a new one, which gets the next number."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall:
    """Agent-neutral facts about a tool call, shared by the call and its result."""

    id: str
    tool: str
    action: Action = Action.OTHER
    server: str | None = None
    """The MCP server that provides the tool."""
    path: str | None = None
    subject: str = ""
    """What the call is about, in one line: a path, a command, a pattern."""
    lines: tuple[int, int] | None = None
    """On the result of a read, the first and last line it holds."""
    failed: bool = False
    todos: tuple[Todo, ...] = ()
    layout: ResultLayout = SHELL_LAYOUT


def layout_of(call: ToolCall | None) -> ResultLayout:
    return call.layout if call else SHELL_LAYOUT


@dataclass(frozen=True, slots=True, kw_only=True)
class Segment:
    """A labelled piece of a request."""

    id: str
    """Stable from turn to turn. Assembly numbers any repeats within one document."""
    kind: Kind
    label: str
    origin: Origin
    text: str
    path: str | None = None
    block_type: BlockType = BlockType.TEXT
    continues: bool = False
    """Whether the text carries on from the previous segment's, in the same string."""
    typed: bool = False
    """Whether the user typed it into the chat."""
    is_command: bool = False
    """The user typed a command of the agent's, which asks nothing of the model by itself."""
    has_own_trigger: bool = False
    """A listed skill says elsewhere than in its description when it applies."""
    call: ToolCall | None = None
    trigger: str | None = None
    """For an injected rule, the paths whose touch sends it."""
    file_text: str | None = None
    """For an instruction file, the file as saved, where that is known and was not sent whole."""
    arguments: tuple[tuple[str, str], ...] = ()
    """A call's input, as the key and value strings that the provider tokenizes."""
    extent: tuple[int, ...] = ()
    """What is known of content with no text: width and height, pages, characters or tokens."""

    @property
    def lasting_kind(self) -> Kind:
        """A prompt becomes history once a newer one follows it."""
        return Kind.HISTORY if self.kind is Kind.PROMPT else self.kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """The segments of one message, or of the tools and system prompt ahead of the messages."""

    role: str
    segments: tuple[Segment, ...]
    output_tokens: int | None = None
    """For a reply, its reported size: the only measure of thinking that the log hides."""
    reasoning_tokens: int | None = None
    """For a reply, the size of that thinking, where the provider reports it apart."""


class Step(NamedTuple):
    """One turn's request, written as a change to its parent's so that reading stays linear."""

    head: Message
    """Tools and system prompt. Turns that share them share this object."""
    dropped: int | None
    """How many of the parent's last messages are gone; None if `messages` is the whole list."""
    messages: tuple[Message, ...]
