"""What the reports and the screens both say about changes, fates and directives."""

from ctxscope.analysis.cache_miss import CacheMiss
from ctxscope.analysis.dilution import Reading
from ctxscope.analysis.forecast import Forecast, Risk
from ctxscope.analysis.standing import Directive
from ctxscope.analysis.trace import Lines
from ctxscope.model.compaction import Fate
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis
from ctxscope.report import figures

CHANGE_SIGNS = {"added": "+", "removed": "-", "changed": "~", "moved": ">"}
FATES = {
    Fate.KEPT: "Kept",
    Fate.RELOADED: "Reloaded",
    Fate.MAYBE: "May be re-attached",
    Fate.CLEARED: "Cleared",
    Fate.SUMMARISED: "Replaced by the summary",
}
PRIOR = (
    "The index is a prior from published retrieval curves. It ranks what to look at first, "
    "and is neither a probability nor a reading of this model's attention."
)
WORD_FOR_WORD = "Lost means no word-for-word copy. Whether a paraphrase holds is yours to judge."
DEPTH = "Depth runs from 0, the start, to 1. Since is the tokens after the last copy."
SHRANK = "The document shrank, and the log records no compaction."


def source(directive: Directive) -> str:
    """`typed on turn 4`, or `CLAUDE.md:14`."""
    if directive.path:
        return one_line(directive.path) + (f":{directive.line}" if directive.line else "")
    if directive.turn is None:
        return "pinned"
    return f"{'typed' if directive.typed else 'entered'} on turn {directive.turn:,}"


def state(reading: Reading) -> str:
    """`present`, or `lost at turn 41: compaction`."""
    if reading.loss:
        return f"lost at turn {reading.loss.turn:,}: {reading.loss.cause}"
    return "not found in what the log holds" if reading.state == "never" else reading.state


def remedy(risk: Risk) -> str:
    """When a directive at risk would come back, and where to put it so that it stays."""
    returns = f"returns when {one_line(risk.returns_on)} is touched; " if risk.returns_on else ""
    return returns + risk.remedy


def turns_left(forecast: Forecast) -> str | None:
    if forecast.turns_left is None or (forecast.headroom or 0) <= 0:
        return None
    return f"about {figures.plural(forecast.turns_left, 'turn')} at the recent pace"


def cache_miss(miss: CacheMiss) -> str:
    cost = "" if miss.cost is None else f", {figures.dollars(miss.cost)} extra at API prices"
    return f"Cache miss of {miss.tokens:,} reported tokens{cost}"


def index(value: float | None) -> str:
    """Never a percentage, which would read as a chance."""
    return "-" if value is None else f"~{value:.2f}"


def share(fraction: float) -> str:
    """A sentence is a small part of a document, so its share needs more digits."""
    if 0 < fraction < 0.000005:
        return "<0.001%"
    return f"{fraction:.3%}" if fraction < 0.01 else f"{fraction:.1%}"


def delta(tokens: int, basis: Basis = Basis.COUNTED) -> str:
    """`+640`, or `~+640` for an estimate."""
    return f"{'~' if basis is Basis.ESTIMATED else ''}{tokens:+,}" if tokens else "0"


def line_ranges(lines: Lines) -> str:
    return ", ".join(f"{first}-{last}" if last > first else f"{first}" for first, last in lines)
