"""`statusline` prints one line of segments. `~` marks an estimate, or a window that is a guess."""

import math
import time
from collections.abc import Callable, Sequence
from datetime import datetime

from ctxscope.analysis.status import Status
from ctxscope.model.enums import Kind
from ctxscope.model.text import one_line
from ctxscope.report.numbers import plural, rounded
from ctxscope.report.palette import KIND_STYLES

NO_TURN = "context: no request yet"
JUST_COMPACTED = "context: just compacted"
_LONGEST_NAME = 24
_SMALLEST_SHARE = 0.01
_SMALLEST_COST = 0.005


def line(status: Status, segments: Sequence[str]) -> str:
    """A segment that has nothing to say is left out."""
    return " · ".join(filter(None, (SEGMENTS[name](status) for name in segments)))


def _context(status: Status) -> str:
    total = _mark(not status.is_reported) + rounded(status.total)
    window = _mark(status.is_window_a_guess) + rounded(status.window)
    return f"context {total}/{window} ({status.total / status.window:.0%})"


def _largest(status: Status) -> str:
    largest = status.largest
    if not largest or largest.tokens < status.size * _SMALLEST_SHARE:
        return ""
    about = _mark(status.is_estimated)
    kind = "MCP tools" if largest.kind is Kind.TOOLS else KIND_STYLES[largest.kind].name.lower()
    text = f"{kind} {about}{largest.tokens / status.size:.0%}"
    if largest.name_tokens < status.size * _SMALLEST_SHARE:
        return text
    name = one_line(largest.name.replace("\\", "/").rpartition("/")[2], _LONGEST_NAME)
    return f"{text} ({name} {about}{rounded(largest.name_tokens)})"


def _room(status: Status) -> str:
    if status.threshold is None:
        return f"{rounded(max(status.window - status.total, 0))} left"
    if status.threshold > status.total:
        return f"{rounded(status.threshold - status.total)} to compaction"
    return "compaction due"


def _cache(status: Status) -> str:
    """The line is not redrawn while the user is away, so it gives a time and not a countdown."""
    cache = status.cache
    if not cache or cache.cold_cost < _SMALLEST_COST:
        return ""
    cost, now = f"~${cache.cold_cost:,.2f}", time.time()
    if now > cache.expires:
        return f"cache expired, next turn {cost}"
    if now > cache.may_expire or math.isinf(cache.may_expire):
        return f"cold cache {cost}"
    return f"cold cache {cost} after {datetime.fromtimestamp(cache.may_expire):%H:%M}"


def _rules(status: Status) -> str:
    counts = ((status.declared_at_risk, "rule"), (status.likely_at_risk, "likely rule"))
    named = [plural(count, noun) for count, noun in counts if count]
    return f"{' and '.join(named)} at risk" if named else ""


def _mark(is_estimate: bool) -> str:
    return "~" if is_estimate else ""


SEGMENTS: dict[str, Callable[[Status], str]] = {
    "context": _context,
    "largest": _largest,
    "room": _room,
    "cache": _cache,
    "rules": _rules,
}
