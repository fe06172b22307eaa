"""Agents produce segments: labelled pieces of a request that are not yet counted."""

from enum import Enum, auto
from typing import NamedTuple

from ctxscope.model.enums import Action, ExtensionType, Kind, Origin
from ctxscope.model.result_layout import SHELL_LAYOUT, ResultLayout


class BlockType(Enum):
    """A segment lies in one sort of content block, which decides the provider's overhead."""

    TEXT = auto()
    SCHEMA = auto()
    CALL = auto()
    RESULT = auto()
    THINKING = auto()
    HIDDEN_THINKING = auto()
    IMAGE = auto()
    PDF = auto()
    SIZED = auto()
    """We don't have this text, and its size in tokens is an estimate."""


THINKING_BLOCKS = (BlockType.THINKING, BlockType.HIDDEN_THINKING)


class HookEvent(Enum):
    """This event ran the hook that wrote a text."""

    SESSION_START = auto()
    OTHER = auto()


class WordingSize(NamedTuple):
    """These are the tokens of some text that we do not have, in Claude's vocabularies."""

    before_4_7: int
    from_4_7: int

    def in_vocabulary(self, tokenizer: str) -> int:
        return self.from_4_7 if tokenizer.startswith("claude-4") else self.before_4_7


class Extension(NamedTuple):
    """An extension is an MCP server, a skill or a type of subagent."""

    type: ExtensionType
    name: str


class Todo(NamedTuple):
    text: str
    """This is empty if only the state changes."""
    is_open: bool
    key: str = ""
    """This is empty for a new item, which gets the next number."""


class ToolCall(NamedTuple):
    """A call and its result share these facts, which are the same for every agent."""

    id: str
    tool: str
    action: Action = Action.OTHER
    server: str | None = None
    """This MCP server provides the tool."""
    skill: str | None = None
    subagent: str | None = None
    """The call starts a subagent of this type."""
    task: str = ""
    """The subagent gets this as its first message."""
    command_line: str = ""
    process: str | None = None
    """A result says that its command runs on under this id, and later calls name it."""
    path: str | None = None
    subject: str = ""
    """This says in one line what the call is about: a path, a command or a pattern."""
    lines: tuple[int, int] | None = None
    """The result of a read holds the lines from the first of these to the second."""
    failed: bool = False
    todos: tuple[Todo, ...] = ()
    layout: ResultLayout = SHELL_LAYOUT

    @property
    def extension(self) -> Extension | None:
        if self.server:
            return Extension(ExtensionType.SERVER, self.server)
        if self.subagent:
            return Extension(ExtensionType.SUBAGENT, self.subagent)
        return Extension(ExtensionType.SKILL, self.skill) if self.skill else None


def layout_of(call: ToolCall | None) -> ResultLayout:
    return call.layout if call else SHELL_LAYOUT


class Segment(NamedTuple):
    """A segment is a labelled piece of a request."""

    id: str
    """The id is stable from turn to turn. Assembly numbers any repeats within one document."""
    kind: Kind
    label: str
    origin: Origin
    text: str
    path: str | None = None
    block_type: BlockType = BlockType.TEXT
    continues: bool = False
    """The text carries on from the previous segment's, in the same string."""
    typed: bool = False
    """The user typed it into the chat. `typed_text` leaves out what the agent wrapped it in."""
    unwrapped: str | None = None
    """The user typed only this much of the text."""
    command: str | None = None
    """The user asked something by this slash command, whose arguments are the typed text."""
    plan: str | None = None
    """The text holds this plan, which the model wrote and the user approved."""
    hook: HookEvent | None = None
    lists: Extension | None = None
    """The text tells the model that this extension is there to be used."""
    listed_tools: int = 0
    """The text names this many of a server's tools, in place of their definitions."""
    is_built_in: bool = False
    """That extension comes with the agent, so the user cannot remove it."""
    invoked_skill: str | None = None
    """The text is the body of this skill."""
    has_own_trigger: bool = False
    """A listed skill says elsewhere than in its description when it applies."""
    call: ToolCall | None = None
    trigger: str | None = None
    """Touching these paths makes the agent inject this rule."""
    file_text: str | None = None
    """This is an instruction file as it was saved, if that is known and was not sent whole."""
    arguments: tuple[tuple[str, str], ...] = ()
    """These are a call's input, as the key and value strings that the provider tokenizes."""
    extent: tuple[int, ...] = ()
    """This measures content that has no text: width and height, pages, characters or tokens."""
    image_detail: str = ""
    lacks_text: bool = False
    """The log names this file, and does not hold what it said."""
    unlogged_wording: WordingSize | None = None
    """The agent sent wording of its own where the text has an ellipsis, and did not log it."""
    changes_tools: bool = False
    """From this segment on, the model has other tools than before."""

    @property
    def typed_text(self) -> str:
        """Return exactly what the user typed, which is nothing for most segments."""
        return (self.unwrapped or self.text).strip() if self.typed else ""

    @property
    def lasting_kind(self) -> Kind:
        """A prompt becomes history once a newer one follows it."""
        return Kind.HISTORY if self.kind is Kind.PROMPT else self.kind


class Message(NamedTuple):
    """This holds the segments of one message, or of the tools and system prompt before them."""

    role: str
    segments: tuple[Segment, ...]
    answers_text: bool = False
    """This reply follows the user's text, and not a tool's result."""
    output_tokens: int | None = None
    """A reply's reported size is the only measure of thinking that the log hides."""
    reasoning_tokens: int | None = None
    """Some providers report the size of a reply's thinking separately."""


class Step(NamedTuple):
    """A step is one turn's request, written as a change to its parent's. Reading stays linear."""

    head: Message
    """The head holds the tools and the system prompt. Turns that share them share this object."""
    dropped: int | None
    """This many of the parent's last messages are gone. None means that `messages` is all."""
    messages: tuple[Message, ...]
