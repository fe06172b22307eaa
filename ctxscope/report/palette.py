"""Each kind's name, colour and letter, the same in every report and screen."""

from typing import NamedTuple

from ctxscope.model.vocabulary import Kind, Origin


class Look(NamedTuple):
    name: str
    letter: str
    """Stands in for the colour where there is none."""
    colour: str
    """A mid-tone, so that it shows on light and dark terminals alike."""


LOOKS = {
    Kind.UNSEEN: Look("Unseen", "?", "#8a8f98"),
    Kind.TOOLS: Look("Tools", "T", "#8b7bf0"),
    Kind.SYSTEM: Look("System prompt", "S", "#5f7fb8"),
    Kind.INSTRUCTIONS: Look("Instructions", "I", "#e8833a"),
    Kind.RULES: Look("Injected rules", "R", "#e5534b"),
    Kind.SKILLS: Look("Skills", "K", "#c46bd1"),
    Kind.REMINDERS: Look("Reminders", "N", "#a88f6a"),
    Kind.SUMMARY: Look("Summary", "Z", "#c9a400"),
    Kind.FILES: Look("Files read", "F", "#2f9be8"),
    Kind.TOOL_OUTPUT: Look("Tool output", "O", "#1fb0a6"),
    Kind.HISTORY: Look("History", "H", "#62ad45"),
    Kind.PROMPT: Look("Prompt", "P", "#f0569b"),
}
ORIGIN_LOOKS = {
    Origin.USER: Look("You", "U", "#f0569b"),
    Origin.REPO: Look("The repository", "R", "#e8833a"),
    Origin.AGENT: Look("The agent", "A", "#8b7bf0"),
    Origin.MODEL: Look("The model", "M", "#62ad45"),
    Origin.TOOL: Look("Tools", "T", "#2f9be8"),
}
