"""These functions turn a bill into the JSON of `cost`."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from ctxscope.model.basis import Basis
from ctxscope.report.json.build import dollars

if TYPE_CHECKING:
    from ctxscope.analysis.cost.bill import ItemisedBill
    from ctxscope.analysis.cost.groupings import GroupKey
    from ctxscope.analysis.cost.what_if import Saving
    from ctxscope.report.json import cost_types


def cost(bill: ItemisedBill, by: GroupKey, what_if: Saving | None) -> cost_types.Cost:
    tokens = bill.tokens
    return {
        "sessions": len(bill.sessions),
        "requests": len(bill.requests),
        "unpriced": sum(amount.count for amount in bill.unpriced.values()),
        "unpriced_models": [
            {"model": model, "requests": amount.count, "tokens": round(amount.tokens)}
            for model, amount in bill.unpriced.items()
        ],
        "total": dollars(bill.total),
        "tokens": {
            "input": tokens.input,
            "cache_write": tokens.cache_write,
            "cache_read": tokens.cache_read,
            "output": tokens.output,
        },
        "total_basis": Basis.REPORTED,
        "basis": bill.basis_of(by),
        "by": by,
        "rows": rows(bill, by),
        "misses": [
            {
                "reason": group.reason,
                "in_head": sum(placed.miss.is_in_head for placed in group.misses),
                "cost": dollars(group.cost),
                "tokens": group.tokens,
                "count": len(group.misses),
                "source": group.misses[0].spending.thread.ref,
                "turn": group.misses[0].request.turn,
                "broke_at": group.misses[0].request.cache_read,
            }
            for group in bill.misses
        ],
        "round_trips": [
            {
                "action": action,
                "cost": dollars(sum(request.old_cost for _, request in requests)),
                "count": len(requests),
            }
            for action, requests in bill.round_trips.items()
        ],
        "extensions": [
            {
                "type": use.extension.type,
                "name": use.extension.name,
                "sessions": len(use.sessions),
                "requests": use.requests,
                "tokens": use.tokens if use.requests else None,
                "cost": dollars(use.cost) if use.requests else None,
                "uses": use.uses,
                "state": use.state,
            }
            for use in bill.extensions
        ],
        "not_included": [
            {
                "what": what,
                "low": dollars(gap.low),
                "high": dollars(gap.high),
                "count": gap.count,
                "basis": Basis.ESTIMATED,
            }
            for what, gap in bill.unlogged.items()
        ],
        "savings": list(map(_saving, bill.savings)),
        "what_if": _saving(what_if) if what_if else None,
    }


def rows(bill: ItemisedBill, by: GroupKey) -> list[cost_types.CostRow]:
    """Tokens are rounded as a running sum, so that the rows still add up."""
    found = bill.groupings.rows(by)
    running = pairwise(map(round, accumulate((row.tokens for row in found), initial=0.0)))
    return [
        {"key": row.key, "cost": dollars(row.cost), "tokens": end - start, "count": row.count}
        for row, (start, end) in zip(found, running, strict=True)
    ]


def _saving(saving: Saving) -> cost_types.Saving:
    return {
        "lever": saving.change.lever,
        "tokens": saving.change.tokens or None,
        "low": dollars(saving.low),
        "likely": dollars(saving.likely),
        "high": dollars(saving.high),
        "times": saving.times,
        "basis": Basis.ESTIMATED,
    }
