"""Each kind has one name, colour and letter, which every report and screen uses."""

from enum import Enum, auto
from typing import NamedTuple

from ctxscope.model.enums import Kind, Origin


class Tone(Enum):
    """A tone says what some text means. Each renderer chooses a style for it."""

    PLAIN = auto()
    STRONG = auto()
    MUTED = auto()
    QUOTED = auto()
    ACCENT = auto()
    GOOD = auto()
    WARNING = auto()
    BAD = auto()


Colour = Tone | Kind


class Span(NamedTuple):
    """A span is plain text in one colour. It is never markup."""

    text: str
    colour: Colour = Tone.PLAIN
    public_text: str | None = None
    """If `text` can quote the conversation, a shared report prints this instead."""


class KindStyle(NamedTuple):
    name: str
    letter: str
    """This stands in for the colour where there is none."""
    colour: str
    """This is a mid-tone, so that it shows on light and dark terminals alike."""
    meaning: str = ""


KIND_STYLES = {
    Kind.UNSEEN: KindStyle("Unseen", "?", "#8a8f98", "sent to the model, but not logged"),
    Kind.TOOLS: KindStyle("Tools", "T", "#8b7bf0", "definitions of the agent's tools"),
    Kind.SYSTEM: KindStyle("System prompt", "S", "#5f7fb8", "the agent's built-in instructions"),
    Kind.INSTRUCTIONS: KindStyle("Instructions", "I", "#e8833a", "files such as CLAUDE.md"),
    Kind.RULES: KindStyle("Injected rules", "R", "#e5534b", "rule files loaded by touching a path"),
    Kind.SKILLS: KindStyle("Skills", "K", "#c46bd1", "skills, listed or invoked"),
    Kind.REMINDERS: KindStyle("Reminders", "N", "#a88f6a", "notices from the agent or a hook"),
    Kind.SUMMARY: KindStyle("Summary", "Z", "#c9a400", "what a compaction wrote"),
    Kind.FILES: KindStyle("Files read", "F", "#2f9be8", "files that the agent read"),
    Kind.TOOL_OUTPUT: KindStyle("Tool output", "O", "#1fb0a6", "results of other tool calls"),
    Kind.HISTORY: KindStyle("History", "H", "#62ad45", "earlier prompts, replies and calls"),
    Kind.PROMPT: KindStyle("Prompt", "P", "#f0569b", "the newest prompt"),
}
TURN_MARKS = {
    "compaction": Span("↓", Tone.WARNING),
    "cache miss": Span("!", Tone.BAD),
    "pause": Span("‖", Tone.ACCENT),
    "your prompt": Span("›", Kind.PROMPT),
}
"""Where marks share a place, the first is drawn."""
ORIGIN_STYLES = {
    Origin.USER: KindStyle("You", "U", "#f0569b"),
    Origin.REPO: KindStyle("The repository", "R", "#e8833a"),
    Origin.AGENT: KindStyle("The agent", "A", "#8b7bf0"),
    Origin.MODEL: KindStyle("The model", "M", "#62ad45"),
    Origin.TOOL: KindStyle("Tools", "T", "#2f9be8"),
}
