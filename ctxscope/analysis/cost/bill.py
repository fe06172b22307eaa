"""A bill holds all that `cost` says about some sessions. It works each part out when asked."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ctxscope.analysis.cache_miss import MissReason
from ctxscope.analysis.cost import what_if
from ctxscope.analysis.cost.attribution import Miss, Request, SessionAttribution
from ctxscope.analysis.cost.extensions import ExtensionUse, extension_uses
from ctxscope.analysis.cost.groupings import OF_WHOLE_REQUESTS, Groupings, GroupKey, is_written_call
from ctxscope.analysis.cost.spending import Amount, ThreadSpending
from ctxscope.analysis.cost.unlogged import Unlogged, UnloggedCost, unlogged_costs
from ctxscope.analysis.cost.what_if import Change, Saving
from ctxscope.model.basis import Basis
from ctxscope.model.enums import Action
from ctxscope.model.session import Bill


class BilledTokens(NamedTuple):
    input: int
    cache_write: int
    cache_read: int
    output: int


class PlacedRequest(NamedTuple):
    spending: ThreadSpending
    request: Request


class PlacedMiss(NamedTuple):
    spending: ThreadSpending
    request: Request
    miss: Miss


class MissGroup(NamedTuple):
    reason: MissReason
    is_in_head: bool
    """Misses with no known cause are told apart by where the prefix broke."""
    misses: Sequence[PlacedMiss]
    """The dearest comes first."""

    @property
    def cost(self) -> float:
        return sum(placed.miss.cost for placed in self.misses)

    @property
    def tokens(self) -> int:
        return round(sum(placed.miss.tokens for placed in self.misses))


class ItemisedBill:
    def __init__(self, threads: Sequence[ThreadSpending]) -> None:
        self.threads = threads
        self.groupings = Groupings(threads)
        self.requests = [request for each in threads for request in each.requests]
        self.total = sum(request.cost for request in self.requests)

    @cached_property
    def sessions(self) -> list[SessionAttribution]:
        billed = (each.session for each in self.threads if each.requests)
        return list({session.ref: session for session in billed}.values())

    @cached_property
    def tokens(self) -> BilledTokens:
        return BilledTokens(
            sum(request.uncached for request in self.requests),
            sum(request.cache_write for request in self.requests),
            sum(request.cache_read for request in self.requests),
            sum(request.output for request in self.requests),
        )

    @property
    def parts_basis(self) -> Basis:
        """The totals are reported. This is the basis of their split between parts."""
        is_estimated = any(each.thread.is_estimated for each in self.threads if each.requests)
        return Basis.ESTIMATED if is_estimated else Basis.COUNTED

    def basis_of(self, by: GroupKey) -> Basis:
        return Basis.REPORTED if by in OF_WHOLE_REQUESTS else self.parts_basis

    @cached_property
    def unpriced(self) -> dict[str, Amount]:
        """Return the tokens and requests of each model that has no price."""
        models: dict[str, Amount] = defaultdict(Amount)
        for request in self.requests:
            if not request.is_priced:
                models[request.model].add(0, request.tokens, 1)
        return dict(sorted(models.items()))

    @property
    def totals(self) -> Bill:
        unpriced = {model: amount.count for model, amount in self.unpriced.items()}
        return Bill(total=self.total if self.total or not unpriced else None, unpriced=unpriced)

    @cached_property
    def misses(self) -> list[MissGroup]:
        """The dearest comes first."""
        groups: dict[tuple[MissReason, bool], list[PlacedMiss]] = defaultdict(list)
        for each in self.threads:
            for request in each.requests if each.is_main else ():
                if miss := request.miss:
                    is_in_head = miss.is_in_head and miss.reason == MissReason.UNKNOWN
                    groups[MissReason(miss.reason), is_in_head].append(
                        PlacedMiss(each, request, miss)
                    )
        found = (
            MissGroup(*key, sorted(misses, key=lambda p: (-p.miss.cost, -p.miss.tokens)))
            for key, misses in groups.items()
        )
        return sorted(found, key=lambda group: (-group.cost, -group.tokens))

    @cached_property
    def round_trips(self) -> dict[Action, list[PlacedRequest]]:
        """List the requests whose reply only waited, and those that only updated a to-do list."""
        found: dict[Action, list[PlacedRequest]] = {Action.WAIT: [], Action.PLAN: []}
        for each in self.threads:
            subjects = enumerate(each.thread.subjects)
            actions = {at: subject.action for at, subject in subjects if is_written_call(subject)}
            for request in each.requests:
                made = {actions[at] for at, _, _ in request.charges if at in actions}
                if len(made) == 1 and (action := Action(made.pop())) in found:
                    found[action].append(PlacedRequest(each, request))
        return {action: requests for action, requests in found.items() if requests}

    @cached_property
    def extensions(self) -> list[ExtensionUse]:
        return extension_uses(self.threads)

    @cached_property
    def unlogged(self) -> dict[Unlogged, UnloggedCost]:
        return unlogged_costs(self.threads)

    @cached_property
    def savings(self) -> list[Saving]:
        """List the usual changes that would likely have saved something, the largest first."""
        found = (self.saving(change) for change in what_if.USUAL_CHANGES)
        return sorted((each for each in found if each.likely > 0), key=lambda each: -each.likely)

    def saving(self, change: Change) -> Saving:
        return what_if.saving(self.threads, change)
