"""This table holds all that depends on opencode's version or on a model.

The client has two generations, which were seen as 1.19.5 and as `NEWEST_TESTED`.
"""

import re

from ctxscope.model.profile import AgentProfile

NEWEST_TESTED = "2.2.5"
DEFAULT_MODEL = "claude-sonnet-4-5"
"""The client has no default of its own, as it takes a model from whichever provider is set up."""
PROFILE = AgentProfile(
    scoped_file="AGENTS.md",
    skills_folder=".opencode/skills",
    bare_head=5_500,
    to_compact="run /compact",
    to_start_afresh="run /new",
    to_compact_sooner="run /compact when a task is done, or raise compaction.buffer",
    to_inspect_head="run `ctxscope show . --agent opencode` in the project",
    to_cap_output="lower tool_output.max_bytes",
)

UNKNOWN_WINDOW = 200_000
CHARACTERS_A_TOKEN = 4

# opencode 1 leaves room for a reply, and keeps a tail of whole messages.
MOST_OUTPUT = 32_000
MOST_RESERVED = 20_000
TAIL_SHARE = 0.25
SHORTEST_TAIL = 2_000
LONGEST_TAIL = 15_000

# opencode 2 leaves a buffer, and keeps a tail as plain text.
BUFFER_SHARE = 0.15
SMALLEST_BUFFER = 16_000
RECENT_TOKENS = 15_000
RECENT_RESULT_CHARACTERS = 1_250

# opencode 2 has these limits on what it loads.
LINES_READ = 2_000
BYTES_READ = 50 << 10
LINE_CHARACTERS_READ = 2_000
DEEPEST_SKILL = 6
TOOL_DESCRIPTION_CHARACTERS = 120
CATALOG_TOKENS_FOR_A_SERVER = 1_000
"""The catalog of tools has twice this, and the client's own tools take turns with a server's."""

BUILT_IN_SKILLS = ("opencode", "report")
BUILT_IN_NAMESPACE = "opencode"

# These are the tokens of the client's own text in a first request, on `NEWEST_TESTED`.
_TOOLS_AND_SYSTEM_PROMPT = (3_400, 2_100)
_FOR_CLAUDE_BEFORE_4_7 = (3_650, 2_300)
_FOR_CLAUDE = (4_850, 3_050)
_CLAUDE_BEFORE_4_7 = re.compile(r"claude-(?:[a-z]+-)?(?:3|4(?![-.][7-9]))")


def tools_and_system_prompt_tokens(model: str) -> tuple[int, int]:
    if _CLAUDE_BEFORE_4_7.search(model.lower()):
        return _FOR_CLAUDE_BEFORE_4_7
    return _FOR_CLAUDE if is_claude(model) else _TOOLS_AND_SYSTEM_PROMPT


def is_claude(model: str) -> bool:
    return "claude" in model.lower()


def speaks_anthropic(provider: str, model: str) -> bool:
    """The database does not name a request's format, so its provider stands for it."""
    return "anthropic" in provider or (provider in ("", "opencode") and is_claude(model))
