"""The closed sets of words that label a document. Their values are what JSON output prints."""

from enum import StrEnum


class Kind(StrEnum):
    """What a part holds, in the order reports list them."""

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
    """Who wrote a part's text."""

    AGENT = "agent"
    USER = "user"
    REPO = "repo"
    MODEL = "model"
    TOOL = "tool"


class Fidelity(StrEnum):
    """How sure it is that a document is what the model received."""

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
    PROVIDER_TEXT = "provider_text"
    """The request refers to text that the provider stores."""


class WindowSource(StrEnum):
    """Where a window size comes from, most trusted first."""

    FLAG = "flag"
    LOG = "log"
    AGENT = "agent"
    CATALOG = "catalog"
    GUESS = "guess"


class Action(StrEnum):
    """What a tool call does, whatever its agent names the tool."""

    READ = "read"
    EDIT = "edit"
    RUN = "run"
    PLAN = "plan"
    """Writes the whole to-do list anew."""
    OTHER = "other"
