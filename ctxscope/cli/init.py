"""`ctxscope init`."""

from pathlib import Path

import click

from ctxscope.assembly.options import Options
from ctxscope.cli import output
from ctxscope.cli.options import overrides


@click.command(short_help="Write budgets from today's sizes, or tighten them.")
@click.option("--update", is_flag=True, help="Lower the limits that have room; never raise one.")
@overrides
def command(update: bool, options: Options) -> None:
    """Write ctxscope.toml, with budgets a little above today's sizes.

    \b
    Examples:
      ctxscope init
      ctxscope init --update
    """
    from ctxscope.budgets import config_file, rewriting, starter
    from ctxscope.report.budgets import text
    from ctxscope.report.lines import Lines

    warnings: list[str] = []
    if update:
        if options.agent or options.model or options.tokenizer:
            raise click.UsageError("--update measures with the config's agent, model and tokenizer")
        file = config_file.require(None, Path.cwd())
        settings = rewriting.tighten(file, options)
        is_changed = any(each.new != each.old for each in settings)
        title = f"{'Tightened' if is_changed else 'Nothing to tighten in'} {file.name}."
    else:
        file, settings, warnings = starter.write_starter(Path.cwd(), options)
        title = f"Wrote {file.name}. Commit it, and run `ctxscope check` in CI."
    output.print_text(Lines(text.render_settings(title, settings)), warnings)
