"""`advise`: every rule's findings, less those that the config ignores, costliest first.

It is here and not in `assembly` because it reads the config.
"""

from collections.abc import Sequence
from pathlib import Path

from ctxscope.analysis.advice import session as session_rules
from ctxscope.analysis.advice import setup as setup_rules
from ctxscope.analysis.advice.ranking import Advice, ranked
from ctxscope.budgets import locating
from ctxscope.budgets.ignoring import Ignore
from ctxscope.model.document import Document
from ctxscope.model.session import Session
from ctxscope.model.setup import Setup

RULES = (*session_rules.RULES, *setup_rules.RULES)


def advise(session: Session, document: Document, ignore: Sequence[Ignore] | None = None) -> Advice:
    """Without `ignore`, that of the nearest config applies."""
    setup = session.setup()
    ignore = _configured(setup) if ignore is None else ignore
    found = list(session_rules.findings(session, document))
    if setup:
        found += setup_rules.findings(session, document, setup)
    kept = ranked(each for each in found if not any(entry.holds(each) for entry in ignore))
    return Advice(
        document=document, findings=kept, ignored=len(found) - len(kept), has_setup=bool(setup)
    )


def _configured(setup: Setup | None) -> Sequence[Ignore]:
    """From the session's own directory, or from this one if that is on another machine."""
    path = locating.nearest(setup.files.directory if setup else Path.cwd())
    if path is None:
        return ()
    from ctxscope.budgets import config_file

    return config_file.read(path).ignores
