"""`ctxscope cat --format template`."""

import sys

from ctxscope.assembly.flat import flatten
from ctxscope.assembly.session import LogSession
from ctxscope.cli import output
from ctxscope.report import flat as report
from ctxscope.report.json import build
from ctxscope.report.masking import mask


def print_template(session: LogSession, turn: int, redact: bool, as_json: bool) -> None:
    flat, hide = flatten(session, turn), mask if redact else str
    warnings = [*map(hide, (*session.warnings, *report.warnings(flat)))]
    if as_json:
        output.print_json(
            build.cat_template(
                flat,
                [*report.pieces(flat, hide)],
                hide(flat.document.source),
                hide(flat.document.tokenizer),
            ),
            warnings,
        )
        return
    if sys.stdout.isatty():
        output.print_text(report.coloured(flat, hide))
    else:
        output.print_plain(piece for piece, _ in report.pieces(flat, hide))
    print(hide(report.summary(flat)), file=sys.stderr)
    output.warn(warnings)
