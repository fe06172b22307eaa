"""This module checks how well ctxscope understands this machine's agents.

Its results hold no conversation text, path or session id, so they can go in a bug report.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents import registry
from ctxscope.agents.base import Agent, HookRuns, Integration, Log
from ctxscope.agents.folder_memo import unchanging_folders
from ctxscope.agents.versions import numbers
from ctxscope.assembly import discovery
from ctxscope.assembly.discovery import DiscoveredLog
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession, resolve_window
from ctxscope.assembly.thresholds import TOLERANCE
from ctxscope.model.enums import Fidelity
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import no_progress

RECENT_LOGS = 20
TURNS_OF_A_LOG = 10

_PLAIN_NAME = re.compile(r"[\w$.\[\]-]{1,40}( without a uuid| with thread \w{1,20})?", re.ASCII)


class CompactionCheck(NamedTuple):
    predicted: int | None
    actual: int

    @property
    def is_as_predicted(self) -> bool:
        return bool(
            self.predicted and abs(self.actual - self.predicted) <= TOLERANCE * self.predicted
        )


@dataclass(slots=True, kw_only=True)
class AgentHealth:
    """All figures but `sessions` describe the agent's most recent logs."""

    agent: str
    newest_tested: str | None
    sessions: int
    logs_read: int = 0
    logs_unreadable: int = 0
    logs_with_warnings: int = 0
    versions: set[str] = field(default_factory=set)
    fidelity: Counter[Fidelity] = field(default_factory=Counter)
    """This counts a sample of each log's turns."""
    unknown_records: Counter[str] = field(default_factory=Counter)
    unpriced_models: set[str] = field(default_factory=set)
    compactions: list[CompactionCheck] = field(default_factory=list)
    integrations: Sequence[Integration] = ()
    hook_runs: HookRuns = field(default_factory=HookRuns)

    @property
    def sorted_versions(self) -> list[str]:
        return sorted(self.versions, key=numbers)

    @property
    def untested_version(self) -> str | None:
        newest = max(self.versions, key=numbers, default="")
        tested = self.newest_tested
        return newest if tested and numbers(newest) > numbers(tested) else None


def examine(directory: Path, options: Options) -> list[AgentHealth]:
    agents = (agent for agent in registry.agents(options.agent) if agent.logs)
    with unchanging_folders():
        return [_examine(agent, directory, options) for agent in agents if agent.planner]


def _examine(agent: Agent, directory: Path, options: Options) -> AgentHealth:
    faults: list[str] = []
    logs = [found for found in discovery.all_logs(agent.name, faults) if not found.log.is_subagent]
    health = AgentHealth(agent=agent.name, newest_tested=agent.newest_tested, sessions=len(logs))
    health.logs_unreadable = len(faults)
    if agent.find_integrations:
        health.integrations = agent.find_integrations(directory)
    recent = logs[:RECENT_LOGS]
    for done, found in enumerate(recent):
        options.progress(f"Checking {agent.name}", done, len(recent))
        try:
            _add_log(health, found)
            health.logs_read += 1
        except CtxscopeError:
            health.logs_unreadable += 1
    return health


def _add_log(health: AgentHealth, found: DiscoveredLog) -> None:
    log = found.open(no_progress)
    sample = _spread(len(log.turns))
    health.versions.update(filter(None, map(log.client_version, sample)))
    health.fidelity.update(map(log.fidelity, sample))
    for name, count in log.unknown_records.items():
        health.unknown_records[_plain(name)] += count
    health.logs_with_warnings += len(log.warnings) > bool(log.unknown_records)
    health.compactions += _compaction_checks(log)
    health.hook_runs = HookRuns(*map(sum, zip(health.hook_runs, log.hook_runs(), strict=True)))
    turns = LogSession(found.ref, found.agent, log, Options()).turns
    health.unpriced_models.update(_plain(t.model) for t in turns if t.reported and t.cost is None)


def _spread(turns: int) -> list[int]:
    """Choose turns evenly, from the first to the last."""
    steps = TURNS_OF_A_LOG - 1
    return sorted({1 + (turns - 1) * step // steps for step in range(steps + 1)}) if turns else []


def _compaction_checks(log: Log) -> Iterator[CompactionCheck]:
    for turn, size in log.automatic_compactions():
        before = log.turns[turn - 1]
        window = resolve_window(
            None, log.window(turn, before.model), before.model, before.reported or 0
        )
        yield CompactionCheck(log.threshold(turn, before.model, window.tokens), size)


def _plain(name: str) -> str:
    """A damaged log can have any text where a name belongs, and a model's name can be private."""
    return name if _PLAIN_NAME.fullmatch(name) else "(other)"
