"""This module lists a log's requests, and finds how little of each differs from its parent."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from ctxscope.agents.pi.log.index import Charge, Entry
from ctxscope.agents.pi.log.usage import usage_of
from ctxscope.agents.pi.models import Format, Model
from ctxscope.model.lazy import LazyList
from ctxscope.model.turn import Turn, TurnRow


@dataclass(slots=True, eq=False)
class Exchange:
    """This is a request and its reply."""

    number: int
    parent: "Exchange | None"
    charge: Charge
    others: list[Charge]
    """These passes are no turns, and are billed with this one."""

    @property
    def entry(self) -> Entry:
        return self.charge.entry

    @property
    def compacted(self) -> bool:
        return bool(self.parent and self.entry.compaction is not self.parent.entry.compaction)


def exchanges_of(charges: Sequence[Charge], forked: datetime | None) -> list[Exchange]:
    """What is older than a fork belongs to the log that it was copied from."""
    by_reply: dict[Entry | None, Exchange] = {}
    others: list[Charge] = []
    for charge in charges:
        entry = charge.entry
        if forked and entry.time and entry.time < forked:
            continue
        if not entry.is_a_request:
            others.append(charge)
            continue
        parent = next((above for above in entry.ancestors() if above.is_a_request), None)
        by_reply[entry] = Exchange(len(by_reply) + 1, by_reply.get(parent), charge, [])
        if charge.size:
            by_reply[entry].others, others = others, []
    exchanges = list(by_reply.values())
    if last := next((exchange for exchange in reversed(exchanges) if exchange.charge.size), None):
        last.others += others
    return exchanges


def turns_of(exchanges: Sequence[Exchange]) -> Sequence[Turn]:
    rows = [
        TurnRow(
            each.number,
            each.parent.number if each.parent else None,
            each.charge.served_by,
            each.charge.size or None,
            each.compacted,
        )
        for each in exchanges
    ]
    return LazyList(rows, cache(lambda row: _turn(row, exchanges[row.turn - 1])))


def _turn(row: TurnRow, exchange: Exchange) -> Turn:
    usage = usage_of(exchange.charge)
    return Turn(
        **row._asdict(),
        time=exchange.entry.time,
        cache_read=usage.cache_read if usage.input else None,
        cache_write=usage.cache_write if usage.input else None,
        output=usage.output if usage.input else None,
    )


def first_changed(exchange: Exchange, model: Model) -> Entry | None:
    """Return a reply before which this request and its parent's are the same, if there is one."""
    if not exchange.parent or exchange.parent.charge.name != model.name:
        return None
    latest = parent = exchange.parent.entry.position
    edited = set()
    seeks_a_prompt = False
    for entry in exchange.entry.ancestors():
        is_new = entry.position > parent
        if entry.system is entry:
            return None
        if entry.kind == "context_edit" and entry.target:
            edited.add(entry.target)
            latest = min(latest, entry.target.position) if is_new else latest
        if entry.kind == "user" and model.format is Format.RESPONSES:
            # A new prompt ends the reasoning since the one before it.
            seeks_a_prompt = is_new
        is_whole = entry.is_sent_back and entry not in edited
        if is_whole and entry.position <= latest and not seeks_a_prompt:
            return entry
    return None
