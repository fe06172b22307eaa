"""The repo view is the first request that a new session would send from a directory."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ctxscope.agents import registry
from ctxscope.agents.planning import Planner
from ctxscope.assembly import discovery
from ctxscope.assembly.counting.count import count_request
from ctxscope.assembly.counting.layout import lay_out
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.current_files import setup_of
from ctxscope.assembly.repo.planned_log import PlannedLog
from ctxscope.assembly.servers.known_sizes import ServerSizes
from ctxscope.assembly.session import LogSession
from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Message, Segment
from ctxscope.model.servers import MeasuredServer, ServerConfig, ServerOffer, ServerSize, SizeSource
from ctxscope.model.session import no_progress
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
        on_demand = tuple(map(self._counted, unloaded))
        self.tree.require_all_files()
        return replace(document, on_demand=on_demand, notes=tuple(self._planned.issues))

    def first_parts(self) -> list[Part]:
        """Count the first request alone, which spares a search of the whole project."""
        request = count_request(
            self.turns[0], self._steps, self._counter_for(self.turns[0]), no_progress
        )
        self.tree.require_all_files()
        return lay_out(request, 1, {}, Basis.ESTIMATED, ())

    @property
    def servers(self) -> Sequence[MeasuredServer]:
        return self._planned.servers

    def size_of(self, server: ServerConfig, offer: ServerOffer) -> ServerSize:
        """Count what this agent would send for a server that was run."""
        sizer = self._sizers.for_turn(self.turns[0])
        segments = self._planned.plan.server_segments(server, offer)
        at_start, deferred = (sizer.measure_head(Message("system", tuple(s))) for s in segments)
        return ServerSize(
            startup=sum(size.tokens for size in at_start),
            loaded=sum(size.tokens for size in (*at_start, *deferred)),
            tools=len(offer.tools),
            basis=combine(sizer.tokenizer.basis, basis_of([*at_start, *deferred])),
            tokenizer=sizer.tokenizer.name,
            source=SizeSource.RUN,
            fingerprint=server.fingerprint,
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
        return setup_of(
            self._planned.plan, self.tree, self._planned.directory, self._planned.issues
        )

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
    reads_logs = not tree.project_only and not options.is_gate
    head = _logged_head(name, model, options) if reads_logs else None
    measure = ServerSizes(name, model, directory, options, reads_logs=reads_logs).measure
    options = replace(options, prompt=options.prompt and well_formed(options.prompt))
    log = PlannedLog(planner, tree, directory, model, options, head, measure)
    return RepoView(ref, name, log, options)


def open_for_every_agent(directory: Path, options: Options) -> list[RepoView]:
    if not directory.is_dir():
        raise CtxscopeError(f"--agent all compares repo views, and {directory} is not a directory")
    tree = options.tree_around(directory.resolve())
    planning = (agent.name for agent in registry.AGENTS if agent.planner)
    return [open_repo(directory, replace(options, agent=name), tree) for name in planning]


def agents_in_use(tree: Tree) -> list[str]:
    """List the agents that a project has files for."""
    return [
        agent.name for agent in registry.AGENTS if agent.planner and agent.planner.is_used(tree)
    ]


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
            log = found.open(options.progress)
            turn = next((turn for turn in log.turns if _is_same(turn.model, model)), None)
            segments = log.step(turn.turn).head.segments if turn else ()
        except CtxscopeError:
            continue
        own = tuple(
            segment
            for segment in segments
            if not (segment.path or (segment.call and segment.call.server))
        )
        if {Kind.SYSTEM, Kind.TOOLS} <= {segment.kind for segment in own}:
            return Message(role="system", segments=own)
    return None


def _is_same(logged: str, model: str) -> bool:
    """A log names a model with its release date."""
    date = logged.removeprefix(f"{model}-")
    return logged == model or (date.isdigit() and len(date) == len("20250929"))
