"""This table holds all that depends on Claude Code's version or on a model.

When the client changes, add a row here with the versions on which it was seen. What a log shows
beats this table. The sizes of the client's own text are in `planning/builtin_sizes.py` and
`log/reminder_sizes.json`, which are measured.
"""

from enum import Enum, auto
from typing import NamedTuple

from ctxscope.agents.versions import Since
from ctxscope.model.profile import AgentProfile
from ctxscope.model.usage import Prices

NEWEST_TESTED = "2.1.358"

# The default sizes are the medians of 40 real compactions, on 2.0.64 to 2.1.143.
PROFILE = AgentProfile(
    has_skills_with_models=True,
    scoped_file="CLAUDE.md",
    scoping_key="paths",
    skills_folder=".claude/skills",
    to_compact="run /compact",
    to_start_afresh="run /clear",
    to_compact_sooner="run /compact when a task is done, or lower CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    to_inspect_head="run /context in a new session",
    to_cap_output="lower BASH_MAX_OUTPUT_LENGTH",
    to_wait="have the agent run the command in the foreground, or wait for its notice",
)


class MessageLayout(Enum):
    """The layout says where the client's own notices go."""

    SYSTEM_ROLE = auto()
    """They go in messages with the role `system`."""
    FOLDED = auto()
    """They go in user messages, inside a tool result where there is one."""


class Generation(NamedTuple):
    first: tuple[int, int]
    window: int
    characters_a_token: int
    """The client sets its caps by this rough measure."""
    layout: MessageLayout


# These facts about models were seen on 2.1.358.
DEFAULT_MODEL = "claude-opus-5-6"
ALIASES = {
    "default": DEFAULT_MODEL,
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
}
STANDARD_WINDOW = 200_000
LONG_WINDOW = 1_000_000
GENERATIONS = (
    Generation((4, 8), LONG_WINDOW, 3, MessageLayout.SYSTEM_ROLE),
    Generation((4, 7), LONG_WINDOW, 3, MessageLayout.FOLDED),
    Generation((0, 0), STANDARD_WINDOW, 4, MessageLayout.FOLDED),
)
UNLISTED_PRICES = {
    # These fit the client's own cost figures. The rates that no figure covered are those of 5.5.
    "claude-opus-5-6": Prices(
        input=4, cache_read=0.2, cache_write=5, cache_write_1h=8, output=20, web_search=0.01
    ),
    "claude-sonnet-5-6": Prices(
        input=2, cache_read=0.1, cache_write=2.5, cache_write_1h=4, output=10, web_search=0.01
    ),
}
FAST_MODE_FACTOR = 2
"""This is assumed from Opus 5.5, for the models above."""

# The client compacts at its compaction window, less a reserve for output and a margin.
MARGIN = 13_000
SMALLEST_COMPACTION_WINDOW = 100_000
OUTPUT_RESERVES = ((Since("2.1.25", "2.1.20"), 20_000), (Since("1.0.0"), 32_000))
LONG_COMPACTION_WINDOW = 400_000
COMPACTS_LONG_WINDOWS_EARLY = Since("2.1.337", "2.1.332")
"""A model whose own window is long compacts as if that were `LONG_COMPACTION_WINDOW`."""
HAS_NO_LONG_THRESHOLD = Since("2.1.200")
"""Until `HAS_NATIVE_LONG_WINDOWS`, a long window is compacted only once the API refuses it."""

# These were seen on 2.1.328 and not on 2.1.200, and are taken to start at 2.1.300.
HAS_NATIVE_LONG_WINDOWS = Since("2.1.300", "2.1.200")
"""Before this, even the newer models had a long window only if the user asked for one."""
OLD_MODELS_WAIT_FOR_AN_ERROR = Since("2.1.300", "2.1.200")
DROPS_BLANK_TEXT = Since("2.1.300", "2.1.200")
KEEPS_LAST_ROUND = Since("2.1.300", "2.1.200")
LOGS_REMINDER_TEXT = Since("2.1.300", "2.1.200")

KEEPS_THINKING = Since("2.0.37", "2.0.24")
ONLY_NAMES_FILES_AFTER_COMPACTING = Since("2.1.347", "2.1.337")


class TodoSchedule(NamedTuple):
    """The client reminds the model of its to-do tool after this many reply records without it."""

    since_use: int
    since_reminder: int
    counts_the_use: bool


TODO_SCHEDULES = (
    (Since("2.0.77", "2.0.76"), TodoSchedule(10, 10, counts_the_use=False)),
    (Since("2.0.24"), TodoSchedule(7, 3, counts_the_use=True)),
)
HAS_TASK_TOOLS = Since("2.1.16", "2.1.15")
LOGS_EVERY_REMINDER = Since("2.1.101", "2.1.98")

BUILT_IN_SUBAGENTS = ("claude", "Explore", "general-purpose", "Plan", "statusline-setup")
BUILT_IN_SKILLS = {
    "dataviz": 1447,
    "update-config": 707,
    "keybindings-help": 248,
    "code-review": 1075,
    "simplify": 188,
    "fewer-permission-prompts": 191,
    "loop": 344,
    "claude-api": 1186,
    "workflow-authoring": 252,
    "run": 368,
    "plugin-authoring": 275,
    "init": 67,
    "security-review": 90,
}
"""The entry of each in the listing has this many characters."""
