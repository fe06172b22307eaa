"""This module gives each of a project's servers a figure from a run, a log or a snapshot."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import RepoView, agents_in_use, open_repo
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.servers import MeasuredServer, ServerConfig

_NO_SDK = (
    "--run needs the MCP SDK. Install ctxscope with its extra `mcp`, "
    "as in `pipx install --force '.[mcp]'`."
)


def servers_of_each_agent(
    directory: Path, each: Sequence[Options]
) -> list[tuple[RepoView, MeasuredServer]]:
    """An agent that the project is not set up for is not listed again for another's file."""
    found: list[tuple[RepoView, MeasuredServer]] = []
    for options in each:
        listed = {server.config.path for _, server in found}
        found += (
            (view, server)
            for view, server in _known_servers(directory, options)
            if server.config.path not in listed or view.agent in agents_in_use(view.tree)
        )
    return found


def _known_servers(directory: Path, options: Options) -> list[tuple[RepoView, MeasuredServer]]:
    """A log is newer than a snapshot, so it comes first."""
    view = open_repo(directory, replace(options, mcp_snapshot=None))
    saved = (
        open_repo(directory, options, view.tree).servers if options.mcp_snapshot else view.servers
    )
    pairs = zip(view.servers, saved, strict=True)
    return [(view, logged if logged.size else other) for logged, other in pairs]


def run_servers(
    known: Sequence[tuple[RepoView, MeasuredServer]],
    seconds: float,
    announce: Callable[[Sequence[ServerConfig]], None],
) -> list[MeasuredServer]:
    """A server that several agents share is run once. One that fails keeps its earlier figure."""
    if not known:
        return []
    if not find_spec("mcp"):
        raise CtxscopeError(_NO_SDK)
    from ctxscope.assembly.servers.run import offers

    distinct = {_what_runs(server.config): server.config for _, server in known}
    announce(list(distinct.values()))
    answers = offers(list(distinct.values()), known[0][0].tree.root, seconds)
    by_key = dict(zip(distinct, answers, strict=True))
    return [
        server._replace(problem=answer)
        if isinstance(answer := by_key[_what_runs(server.config)], str)
        else server._replace(size=view.size_of(server.config, answer), problem=None)
        for view, server in known
    ]


def _what_runs(server: ServerConfig) -> str:
    return repr(server._replace(name="", path="", is_always_loaded=False))
