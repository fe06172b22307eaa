"""These closed sets of words label a document. JSON output prints their values."""

from enum import StrEnum


class Kind(StrEnum):
    """A kind says what a part holds. Reports list the kinds in this order."""

    UNSEEN = "unseen"
    TOOLS = "tools"
    SYSTEM = "system"
    INSTRUCTIONS = "instructions"
    RULES = "rules"
    SKILLS = "skills"
    REMINDERS = "reminders"
    SUMMARY = "summary"
    FILES = "files"
    TOOL_OUTPUT = "tool_output"
    HISTORY = "history"
    PROMPT = "prompt"


INSTRUCTION_KINDS = frozenset({Kind.INSTRUCTIONS, Kind.RULES})


class Origin(StrEnum):
    """An origin says who wrote a part's text."""

    AGENT = "agent"
    USER = "user"
    REPO = "repo"
    MODEL = "model"
    TOOL = "tool"


class Fidelity(StrEnum):
    """Fidelity says how sure it is that a document is what the model received."""

    VERIFIED = "verified"
    REBUILT = "rebuilt"
    PARTIAL = "partial"
    PREDICTED = "predicted"


class Missing(StrEnum):
    """The model received this, but the source does not hold it."""

    SYSTEM_PROMPT = "system_prompt"
    TOOLS = "tools"
    INSTRUCTION_FILES = "instruction_files"
    RECORDS = "records"
    """Some of the conversation's records are absent, or cannot be read."""
    NEXT_REQUEST = "next_request"
    """The agent has compacted, and has not sent this request yet."""
    PROVIDER_TEXT = "provider_text"
    """The request refers to text that the provider stores."""


class WindowSource(StrEnum):
    """A window's size comes from one of these. The first is the most trusted."""

    FLAG = "flag"
    LOG = "log"
    AGENT = "agent"
    CATALOG = "catalog"
    GUESS = "guess"


class Action(StrEnum):
    """An action is what a tool call does, whatever its agent names the tool."""

    READ = "read"
    EDIT = "edit"
    RUN = "run"
    PLAN = "plan"
    """The call writes the whole to-do list anew."""
    WAIT = "wait"
    """The call only asks how something that runs in the background is getting on."""
    OTHER = "other"


class ExtensionType(StrEnum):
    """Users add these to an agent, which then names them to the model on every request."""

    SERVER = "server"
    SKILL = "skill"
    SUBAGENT = "subagent"
