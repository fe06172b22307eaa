"""This module applies a project's config to a command that looks at the project's files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ctxscope.assembly.options import Options
from ctxscope.model.errors import CtxscopeError

if TYPE_CHECKING:
    from ctxscope.config.load import ConfigFile


def with_project_config(ref: str | None, options: Options) -> tuple[Options, list[str]]:
    """Return warnings too, since a bad config or snapshot does not stop a look at the files."""
    folder = os.path.expanduser(ref or ("." if options.shapes_a_repo_view else ""))
    if not os.path.isdir(folder):
        return options, []
    try:
        if file := config_near(Path(folder)):
            from ctxscope.assembly.servers.snapshot import read_snapshot
            from ctxscope.budgets.budget import with_config

            options = with_config(options, file)
            if options.mcp_snapshot:
                read_snapshot(options.tree_around(file.path.parent), options.mcp_snapshot)
    except CtxscopeError as error:
        return options, [str(error)]
    return options, []


def options_by_agent(directory: Path, flags: Options, agents: Sequence[str]) -> list[Options]:
    """Count for each agent as `check` would. The config's own agent comes first."""
    file = config_near(directory)
    own = [file.config.agent] if file and file.config.agent else []
    names = [flags.agent] if flags.agent else list(dict.fromkeys([*own, *agents]))
    if not file:
        return [replace(flags, agent=name) for name in names] or [flags]
    from ctxscope.budgets.budget import agent_options, options_for, with_config

    flags = with_config(flags, file, counts_plugins=not flags.is_gate)
    return [agent_options(file, flags, name) for name in names] or [options_for(file, flags)]


def config_near(directory: Path) -> "ConfigFile | None":
    """A project with no config is spared the import of what validates one."""
    from ctxscope.config.find import nearest_config

    if not (path := nearest_config(directory.resolve())):
        return None
    from ctxscope.config.load import read_config

    return read_config(path)
