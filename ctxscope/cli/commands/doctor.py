"""This module wires up `ctxscope doctor`."""

import platform
from functools import partial
from importlib.metadata import version
from pathlib import Path

import click

from ctxscope.assembly.doctor import examine
from ctxscope.assembly.options import Options
from ctxscope.cli.options import json_output
from ctxscope.cli.output import OutputOptions, emit
from ctxscope.cli.progress import PROGRESS
from ctxscope.report.commands.doctor import report
from ctxscope.report.json import build


@click.command(short_help="Check how well ctxscope reads your agents.")
@click.option("--agent", metavar="NAME", help="Check only this agent.")
@json_output
def command(agent: str | None, output: OutputOptions) -> None:
    """Check which agents and versions you use, and how well ctxscope understands their logs.

    It also says whether the hook and the status line are set up. The report holds no conversation
    text and no path, so you can paste it in a bug report.

    \b
    Example:
      ctxscope doctor
    """
    agents = examine(Path.cwd(), Options(agent=agent, progress=PROGRESS))
    own, python, system = version("ctxscope"), platform.python_version(), platform.system()
    installation = f"ctxscope {own} · Python {python} · {system}"
    emit(
        output,
        partial(build.doctor, agents, own, python, system),
        lambda _: report(agents, installation),
    )
