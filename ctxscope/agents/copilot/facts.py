"""This table holds all that depends on Copilot CLI's version or on a model.

Each figure was seen on `NEWEST_TESTED`, run with a provider of its own and not signed in.
"""

from ctxscope.model.profile import AgentProfile

NEWEST_TESTED = "1.0.102"
PROFILE = AgentProfile(
    scoped_file="AGENTS.md",
    scoping_key="applyTo",
    skills_folder=".github/skills",
    bare_head=12_400,
    to_compact="run /compact",
    to_start_afresh="run /clear",
    to_compact_sooner="run /compact when a task is done",
    to_inspect_head="run `ctxscope show . --agent copilot` in the project",
)

# GitHub's service chooses the default model and each model's limit, so these two are guesses.
DEFAULT_MODEL = "claude-sonnet-4.6"
GUESSED_WINDOW = 128_000

COMPACTS_AT_SHARE = 0.8
PROMPT_CHARACTERS_KEPT = 30_000
FIRST_PROMPT_CHARACTERS_KEPT = 5_999
"""The first prompt gets this much when they do not all fit, and the newest share the rest."""

DEEPEST_IMPORT = 8
LARGEST_VIEW_BYTES = 20_480
SKILL_LIST_CHARACTERS = 15_000
LONGEST_SKILL_DESCRIPTION = 1_024

# These are the tokens of the client's own text in the first request of an interactive session.
TOOLS_AND_SYSTEM_PROMPT_TOKENS = (7_600, 5_400)
CLAUDE_TOOLS_AND_SYSTEM_PROMPT_TOKENS = (8_300, 5_950)
SCOPED_TABLE_HEAD_TOKENS = 95
