"""A review says what a change does to every agent that the repository is set up for."""

from collections.abc import Sequence
from typing import NamedTuple

from ctxscope.budgets.changes import AgentChanges, FileChange
from ctxscope.budgets.limit_changes import LimitChange
from ctxscope.model.setup import LoadIssue


class Review(NamedTuple):
    agents: Sequence[AgentChanges]
    limits: Sequence[LimitChange] = ()
    unbudgeted: Sequence[str] = ()
    """No budget covers these agents."""
    is_config_edited: bool = False

    @property
    def files(self) -> list[FileChange]:
        """The change that matters most comes first."""
        changes = (change for agent in self.agents for change in agent.files)
        return sorted(changes, key=lambda change: change.weight, reverse=True)

    @property
    def new_faults(self) -> list[tuple[str, LoadIssue]]:
        return [(agent.agent, fault) for agent in self.agents for fault in agent.new_faults]

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.new_faults or self.is_config_edited)
