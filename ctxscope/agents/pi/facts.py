"""This table holds all that depends on pi's version or on a model.

Its logs name no version. Each fact is that of `NEWEST_TESTED`, whose own list of models gives the
patterns. They match the start of `provider/model`.
"""

from typing import NamedTuple

from ctxscope.model.profile import AgentProfile

NEWEST_TESTED = "1.10.0"
DEFAULT_MODEL = "claude-opus-5-5"
# The sizes are the means of two real compactions, by a client that wrote version 1.
PROFILE = AgentProfile(
    summary=1_350,
    kept_by_compaction=24_400,
    skills_folder=".agents/skills",
    bare_head=2_000,
    to_compact="run /compact",
    to_start_afresh="run /new",
    to_compact_sooner="run /compact when a task is done, or raise compaction.reserveTokens",
    to_inspect_head="run `ctxscope show . --agent pi` in the project",
    to_cap_output="tell the agent in AGENTS.md to filter long output",
)

INSTRUCTION_FILES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
PROMPT_FILES = {"preamble": "SYSTEM.md", "addendum": "APPEND_SYSTEM.md"}
"""Each of these files fills one section of the system prompt."""

RESERVED_TOKENS = 16_384
KEPT_TOKENS = 20_000
CHARACTERS_A_TOKEN = 4
CHARACTERS_AN_IMAGE = 4_800
READ_LINES = 2_000
READ_BYTES = 50 << 10
LONGEST_SERVER_SUMMARY = 250

WINDOW_OF_A_CUSTOM_MODEL = 128_000
WINDOWS = {
    r"openai-codex/gpt-6\.(1-sol|1-terra|2-sol)$": 500_000,
    r"openai(-codex)?/gpt-(5\.[45]|(5\.6|6|6\.[1-3])-(luna|sol|terra|astra))$": 272_000,
}
"""The client uses less than the provider allows for these. Others have the catalog's window."""

_NEWER_CLAUDE = r"claude-(fable-5|opus-(4.8|5)|(haiku|sonnet)-5.5)"
_NEWER_GPT = r"gpt-(5\.6|6|6\.\d)-(luna|sol|terra|astra)$"
TAKES_TOOL_CHANGES = (
    rf"(anthropic|github-copilot)/{_NEWER_CLAUDE}"
    rf"|(openai|openai-codex|github-copilot|opencode|opencode-go)/{_NEWER_GPT}"
)
TAKES_PROMPT_CHANGES = (
    rf"{TAKES_TOOL_CHANGES}|opencode/{_NEWER_CLAUDE}|openrouter/openai/{_NEWER_GPT}"
    r"|(openai|opencode|openrouter/openai)/gpt-5\.(4|4-mini|4-pro|5)$"
    r"|github-copilot/(gpt-5\.3-codex|mai-code)|deepseek/deepseek-flash|azure/deepseek-v4-pro"
    r"|(fireworks/.*|opencode|opencode-go)/kimi-k3|kimi-coding/|moonshotai(-cn)?/kimi-k(2\.[67]|3)"
)
TAKES_STRICT_SCHEMAS = (
    r"(anthropic|openai|openai-codex|github-copilot|openrouter|deepseek|huggingface|baseten"
    r"|(zai|xiaomi|qwen-token-plan)[\w-]*)/"
)


class VendorSizes(NamedTuple):
    """These are the tokens of the client's own text in a first request."""

    tools: int
    system_prompt: int
    skill_header: int
    codemode: int
    """This covers the tool, and what it adds to the prompt and to the other tools."""
    tool_search: int


SIZES = {
    r"claude-[a-z]+-(4[.-][7-9]|[5-9])": VendorSizes(1_085, 840, 80, 750, 225),
    r"claude": VendorSizes(810, 615, 55, 565, 165),
    r"": VendorSizes(765, 515, 50, 565, 165),
}
"""The first pattern that is found in a model's name stands for its vocabulary."""
