"""This table holds all that depends on Gemini CLI's version or on a model.

Its logs name no version. Each figure was seen on 0.61.0 and on `NEWEST_TESTED`, unless it says
otherwise. The client measures by characters and bytes, and not by tokens.
"""

from ctxscope.model.profile import AgentProfile

NEWEST_TESTED = "0.72.0"
DEFAULT_MODEL = "gemini-3.1-pro-preview"
PROFILE = AgentProfile(
    scoped_file="GEMINI.md",
    skills_folder=".gemini/skills",
    bare_head=12_000,
    to_compact="run /compress",
    to_start_afresh="run /clear",
    to_compact_sooner="run /compress when a task is done, or lower model.compressionThreshold",
    to_inspect_head="run `ctxscope show . --agent gemini-cli` in the project",
    to_cap_output="lower tools.truncateToolOutputThreshold",
)

WINDOW = 1_048_576
WINDOWS_BY_PREFIX = {"gemma-4": 256_000}
COMPRESSES_AT_SHARE = 0.5
SUMMARISED_SHARE = 0.7

CHARACTERS_A_TOKEN = 4
TOKENS_SPARED_FROM_CLEARING = 50_000
TOKENS_WORTH_CLEARING = 30_000
NEVER_CLEARED = ("activate_skill", "ask_user", "enter_plan_mode", "exit_plan_mode")

# 0.72.0 also collapses old results in a large history, and 0.61.0 does not.
COLLAPSES_FROM_BYTES = 256 << 10
NEWEST_RESULT_MESSAGES_SPARED = 3
READ_BYTES_SPARED = 64 << 10
COLLAPSED_BYTES = 2_048
READING_TOOLS = (
    "read_file", "read_many_files", "grep", "rip_grep", "glob", "search_file_content", "find_files",
    "get_internal_docs", "read_mcp_resource",
)  # fmt: skip

# These are the tokens of the client's own text in a first request, on `NEWEST_TESTED`.
TOOLS_AND_SYSTEM_PROMPT_TOKENS = (3_800, 7_100)
GEMINI_2_TOOLS_AND_SYSTEM_PROMPT_TOKENS = (5_800, 5_700)
CONTEXT_PREAMBLE_TOKENS = 130
