"""This module writes the page of `report` from a key, without conversation text."""

import re
from pathlib import Path

from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.assembly.options import Options
from ctxscope.assembly.save import save
from ctxscope.config.find import advice_settings, advice_settings_near
from ctxscope.model.session import Session

_LONGEST_NAME = 20


def of_a_session(session: Session, bill: ItemisedBill, options: Options) -> str:
    """Return a notice of what was written."""
    from ctxscope.report.html import contents, page

    last = len(session.turns)
    gathered = contents.of_a_session(session, last, bill, advice_settings(session), options)
    return _written(Path(session.ref).stem[-_LONGEST_NAME:], page.render(gathered, with_text=False))


def of_a_period(bill: ItemisedBill, scope: str, options: Options) -> str:
    from ctxscope.report.html import contents, page

    gathered = contents.of_a_period(bill, scope, advice_settings_near(Path.cwd()), options)
    return _written(scope, page.render(gathered, with_text=False))


def _written(name: str, html: str) -> str:
    path = Path(f"ctxscope-{'-'.join(re.findall('[a-z0-9]+', name.lower()))}.html").absolute()
    save(path, html)
    return f"Wrote {path}, with names and figures only."
