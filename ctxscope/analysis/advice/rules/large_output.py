"""`large-output` reports long tool results and long reads that stayed in the context."""

from collections.abc import Iterable, Iterator

from ctxscope.analysis.advice.carry_cost import CarryCost, full_spans
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.lifetimes import PartLifetime
from ctxscope.analysis.advice.rules.repeated_reads import times
from ctxscope.model.enums import Action
from ctxscope.model.segment import BlockType

_LARGE_RESULT = 5_000
_LARGE_READ = 10_000
_HUGE_READ = 20_000
_LONG_LIFETIME = 8
_NARROWER = {
    Action.READ: "Search for the name you need and read that range of lines, "
    "or split the file so that one part is enough.",
    Action.RUN: "Use the command's quiet or summary option, pipe it through tail or grep, "
    "or send it to a file and search that.",
}
_NARROWER_CALL = "Ask for less (a filter, a limit, fewer fields), or leave the call to a subagent."


def large_output(lifetimes: Iterable[PartLifetime], carry_cost: CarryCost) -> Iterator[Finding]:
    groups: dict[tuple[Action, str], list[PartLifetime]] = {}
    for lifetime in lifetimes:
        if (
            lifetime.call
            and lifetime.block_type is BlockType.RESULT
            and _is_large(lifetime, lifetime.call.action)
        ):
            groups.setdefault(
                (lifetime.call.action, lifetime.path or lifetime.call.tool), []
            ).append(lifetime)
    for (action, name), group in groups.items():
        largest = max(group, key=lambda lifetime: lifetime.tokens)
        count = len(group)
        if largest.path:
            first, last = largest.line_range
            message = f"{name} was read {last - first + 1:,} lines at a time"
            message += f", {times(count)}" if count > 1 else ""
        else:
            message = (
                f"{name} returned {f'{count:,} long results' if count > 1 else 'a long result'}"
            )
        subject = largest.call.subject if largest.call and not largest.path else None
        fix = _NARROWER.get(action, _NARROWER_CALL)
        yield carry_cost.finding(
            "large-output", full_spans(group), message, fix, evidence=subject or None
        )


def _is_large(lifetime: PartLifetime, action: Action) -> bool:
    """A file read for a short errand is fair, and nobody chooses what an edit prints."""
    if lifetime.path:
        return lifetime.tokens >= (
            _LARGE_READ if lifetime.end - lifetime.first >= _LONG_LIFETIME else _HUGE_READ
        )
    return action is not Action.EDIT and lifetime.tokens >= _LARGE_RESULT
