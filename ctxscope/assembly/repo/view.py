"""The repo view is the first request that a new session would send from a directory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ctxscope.agents import registry
from ctxscope.agents.planning import Planner
from ctxscope.assembly import discovery
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.current_files import setup_of
from ctxscope.assembly.repo.planned_log import PlannedLog
from ctxscope.assembly.session import LogSession
from ctxscope.model.document import Document
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Segment
from ctxscope.model.setup import OnDemand, Setup
from ctxscope.model.text import one_line, well_formed
from ctxscope.workspace.tree import Tree

_LOGS_TRIED_FOR_A_HEAD = 12


class RepoView(LogSession):
    """A repo view is a session of one turn."""

    is_repo_view = True

    def __init__(self, ref: str, agent: str, log: PlannedLog, options: Options) -> None:
        super().__init__(ref, agent, log, options)
        self._planned = log

    @property
    def tree(self) -> Tree:
        return self._planned.tree

    def document(self, turn: int = -1) -> Document:
        document = super().document(turn)
        plan = self._planned.plan
        loaded = {part.path for part in document.parts if part.kind is Kind.RULES}
        unloaded = (segment for segment in plan.on_demand() if segment.path not in loaded)
        return replace(
            document, on_demand=tuple(map(self._counted, unloaded)), notes=tuple(plan.issues)
        )

    def triggered(self, files: Sequence[str]) -> Iterator[tuple[str, list[OnDemand]]]:
        """Yield what a read of each file injects.

        Of files that inject the same, yield the first.
        """
        counted: dict[str | None, OnDemand] = {}
        for file, segments in self._planned.plan.triggered(files):
            for segment in segments:
                if segment.path not in counted:
                    counted[segment.path] = self._counted(segment)
            yield file, [counted[segment.path] for segment in segments]

    def setup(self) -> Setup:
        return setup_of(self._planned.plan, self.tree, self._planned.directory)

    def _counted(self, segment: Segment) -> OnDemand:
        tokenizer = self.tokenizer()
        return OnDemand(
            kind=segment.kind,
            path=segment.path or segment.label,
            trigger=segment.trigger or "",
            tokens=tokenizer.count_embedded(segment.text),
            basis=tokenizer.basis,
            text=segment.text,
        )


def open_repo(directory: Path, options: Options, tree: Tree | None = None) -> RepoView:
    """Views of several directories of one project can share its `tree`."""
    ref = str(directory)
    directory = directory.resolve()
    tree = tree or options.tree_around(directory)
    name, planner = _choose(tree, directory, options.agent)
    model = options.model or one_line(planner.chosen_model(tree, directory))
    head = None if tree.project_only else _logged_head(name, model, options)
    options = replace(options, prompt=options.prompt and well_formed(options.prompt))
    return RepoView(ref, name, PlannedLog(planner, tree, directory, model, options, head), options)


def open_for_every_agent(directory: Path, options: Options) -> list[RepoView]:
    if not directory.is_dir():
        raise CtxscopeError(f"--agent all compares repo views, and {directory} is not a directory")
    tree = options.tree_around(directory.resolve())
    planning = (agent.name for agent in registry.AGENTS if agent.planner)
    return [open_repo(directory, replace(options, agent=name), tree) for name in planning]


def _choose(tree: Tree, directory: Path, agent: str | None) -> tuple[str, Planner]:
    planners = [(known.name, known.planner) for known in registry.agents(agent) if known.planner]
    if not planners:
        raise CtxscopeError(f"{agent} has no repo view")
    set_up = ((name, planner) for name, planner in planners if planner.is_set_up(tree, directory))
    return next(set_up, planners[0])


def _logged_head(agent: str, model: str, options: Options) -> Message | None:
    """Take the tools and system prompt, less MCP tools, from the newest log of this model."""
    sessions = (found for found in discovery.all_logs(agent) if not found.log.is_subagent)
    for found in islice(sessions, _LOGS_TRIED_FOR_A_HEAD):
        try:
            log = found.store.open(found.log.path, options.progress)
            turn = next((turn for turn in log.turns if _is_same(turn.model, model)), None)
            segments = log.step(turn.turn).head.segments if turn else ()
        except CtxscopeError:
            continue
        own = tuple(segment for segment in segments if not (segment.call and segment.call.server))
        if {Kind.SYSTEM, Kind.TOOLS} <= {segment.kind for segment in own}:
            return Message(role="system", segments=own)
    return None


def _is_same(logged: str, model: str) -> bool:
    """A log names a model with its release date."""
    date = logged.removeprefix(f"{model}-")
    return logged == model or (date.isdigit() and len(date) == len("20250929"))
