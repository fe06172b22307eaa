"""The rules that follow a bill make their findings here, for one session or for many."""

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.cost.attribution import Request
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.spending import ThreadSpending

_WORTH_A_CHANGE = ((0.25, 0.08), (0.50, 0.04), (2.00, 0.02))
"""Each pair is dollars and a share of the bill. A smaller sum has to be a larger share."""


def is_worth_a_change(cost: float, bill: ItemisedBill) -> bool:
    return any(cost >= max(dollars, bill.total * share) for dollars, share in _WORTH_A_CHANGE)


def finding_at(
    each: ThreadSpending,
    request: Request,
    rule: str,
    message: str,
    fix: str,
    *,
    tokens: float,
    turns: int,
    cost: float,
    severity: Severity = Severity.WARNING,
) -> Finding:
    """`tokens` is the sum over all the turns. The finding holds their mean."""
    return Finding(
        rule=rule,
        message=message,
        fix=fix,
        severity=severity,
        source=each.thread.ref,
        turn=request.turn,
        tokens=round(tokens / max(turns, 1)),
        turns=turns,
        cost=cost or None,
    )


def sentence(order: str) -> str:
    """Make a sentence of an order from an agent's profile."""
    return f"{order[0].upper()}{order[1:]}."


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
