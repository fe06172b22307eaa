"""A profile holds what estimates and advice need to know about an agent."""

from typing import NamedTuple


class Rereading(NamedTuple):
    """After a compaction an agent reads this many dropped tokens again, in this many requests."""

    tokens: int
    requests: int


class AgentProfile(NamedTuple):
    """The defaults stand for an agent that nobody has measured. They are Claude Code's figures."""

    summary: int = 3_000
    """A compaction's summary tends to take this many tokens."""
    kept_by_compaction: int = 11_000
    """A compacted session tends to be this much larger than its first request."""
    usual_rereading: Rereading = Rereading(4_600, 1)
    heavy_rereading: Rereading = Rereading(16_000, 4)
    """One compaction in ten is followed by this much or more."""
    has_known_tools: bool = True
    """ctxscope knows which of the agent's tools read, edit and run."""
    has_skills_with_models: bool = False
    """A skill can name the model that runs it."""
    scoped_file: str = ""
    """A file of this name loads only for the files in its folder."""
    scoping_key: str = ""
    """This key of a rule's front matter limits the rule to some paths."""
    skills_folder: str = ""
    bare_head: int = 20_000
    """The agent's own tools and system prompt take about this many tokens."""

    to_compact: str = "compact"
    """This and the following are orders to the user, which fit inside a sentence."""
    to_start_afresh: str = "start a new session"
    to_compact_sooner: str = "compact when a task is done"
    to_inspect_head: str = "run `ctxscope show .` in the project"
    to_cap_output: str = "cut long results before they are sent"
    to_wait: str = "have the agent wait in one call"
