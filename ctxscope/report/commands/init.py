"""`init` reports each limit that it wrote or lowered."""

from collections.abc import Iterator, Sequence

from ctxscope.budgets.init.tighten import LimitSetting
from ctxscope.report import numbers
from ctxscope.report.blocks import Align, Block, Column, Gap, Paragraph, Row, Table, number_column
from ctxscope.report.palette import Tone


def report(answer: str, settings: Sequence[LimitSetting]) -> Iterator[Block]:
    yield Paragraph(answer, Tone.STRONG, public=True)
    columns = [
        Column("budget", Align.FIT, public=True),
        number_column("tokens today"),
        Column("basis", public=True),
        Column("limit", public=True),
    ]
    if settings:
        yield from (Gap(), Table(columns, [_row(setting) for setting in settings]))


def _row(setting: LimitSetting) -> Row:
    was = "" if setting.old in (None, setting.new) else f", was {setting.old:,}"
    growth = f", max_growth {setting.max_growth:,}" if setting.max_growth else ""
    size = numbers.tokens(setting.size, setting.basis)
    return [setting.name, size, setting.basis, f"{setting.key} {setting.new:,}{was}{growth}"]
