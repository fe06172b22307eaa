"""This module wires up `ctxscope init`."""

from pathlib import Path

import click

from ctxscope.assembly.options import Options
from ctxscope.cli.options import overrides, wants_every_agent
from ctxscope.cli.output import print_blocks


@click.command(short_help="Write token budgets, or tighten them.")
@click.option("--update", is_flag=True, help="Lower each limit that has room. None is raised.")
@overrides
def command(update: bool, options: Options) -> None:
    """Write ctxscope.toml, with token budgets a little above today's sizes.

    It covers every agent that the repository is set up for. With --agent, it covers that one, and
    can add it to a config that is already there.

    \b
    Examples:
      ctxscope init
      ctxscope init --agent cursor
      ctxscope init --update
    """
    from ctxscope.budgets.init.create import create_config
    from ctxscope.budgets.init.tighten import tighten
    from ctxscope.config.load import require_config
    from ctxscope.report.commands.init import report
    from ctxscope.report.wording import and_list

    if update:
        if options.agent or options.model or options.tokenizer:
            raise click.UsageError("--update measures with the config's agent, model and tokenizer")
        file = require_config(None, Path.cwd())
        settings, warnings = tighten(file, options)
        is_changed = any(setting.new != setting.old for setting in settings)
        answer = f"{'Tightened' if is_changed else 'Nothing to tighten in'} {file.name}."
    else:
        adds_agents = bool(options.agent) or wants_every_agent()
        file, agents, settings, warnings = create_config(
            Path.cwd(), options, adds_agents=adds_agents
        )
        answer = (
            f"Wrote {file.name}, with budgets for {and_list(agents)}. "
            "Commit it, and run `ctxscope check` in CI."
        )
    print_blocks(report(answer, settings), warnings)
