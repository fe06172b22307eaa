"""The JSON fields of `diff`, `compaction`, `dilution` and `trace`. Never rename or drop one."""

from ctxscope.analysis import prior
from ctxscope.analysis.comparison import Diff
from ctxscope.analysis.dilution import Dilution, Reading
from ctxscope.analysis.forecast import Forecast
from ctxscope.analysis.standing import Directive, Loss, PastCompaction
from ctxscope.analysis.trace import Trace
from ctxscope.model.compaction import Fate
from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Basis
from ctxscope.report.fields import Fields, dollars, pick

_MEASUREMENTS = "share depth tokens_since turns_since middle index band"


def diff(value: Diff) -> Fields:
    miss = value.cache_miss
    is_estimated = Basis.ESTIMATED in (value.a.basis, value.b.basis)
    return {
        "a": _document(value.a),
        "b": _document(value.b),
        "basis": Basis.ESTIMATED if is_estimated else Basis.COUNTED,
        **pick(value, "delta shared_prefix kinds unchanged shrank"),
        "cache_miss": miss and {**pick(miss, "tokens cause"), "cost": dollars(miss.cost)},
        "changes": [pick(each, "change kind label path delta patch") for each in value.changes],
    }


def compaction(value: Forecast) -> Fields:
    return {
        **_document(value.document),
        "threshold": value.document.threshold,
        **pick(value, "headroom turns_left expected summary old_results clears_results"),
        "fates": {fate: value.tokens(fate) for fate in Fate},
        "parts": [
            {**pick(each.part, "id kind label path tokens"), **pick(each, "fate why")}
            for each in value.outcomes
        ],
        "at_risk": [
            {**_directive(each.directive), **pick(each, "returns_on remedy")}
            for each in value.at_risk
        ],
        "past": [_past(each) for each in value.past],
    }


def dilution(value: Dilution) -> Fields:
    return {**_document(value.document), "directives": [_reading(each) for each in value.readings]}


def trace(value: Trace) -> Fields:
    names = "turn size copies kind share depth tokens_since lines"
    return {
        **_document(value.document),
        **pick(value, "text path verdict absence nearest"),
        "turns": [pick(each, names) for each in value.sightings],
        "events": [pick(each, "turn event cause") for each in value.events],
        "later": [pick(each, "text turn origin label") for each in value.later],
        "directives": [],
    }


def states(value: Dilution) -> Fields:
    """`trace` with no text has the same keys, and fills only `directives`."""
    nothing = dict.fromkeys(("text", "path", "verdict", "absence"))
    return {**dilution(value), **nothing, "nearest": [], "turns": [], "events": [], "later": []}


def _document(value: Document) -> Fields:
    return pick(value, "agent model source turn total reported size window fidelity basis")


def _directive(value: Directive) -> Fields:
    return pick(value, "text kind path line turn typed pinned")


def _past(value: PastCompaction) -> Fields:
    lost = [{**_directive(each.directive), "nearest": each.nearest} for each in value.lost]
    return {**pick(value, "turn before after left"), "lost": lost}


def _reading(value: Reading) -> Fields:
    found = {
        **_directive(value.directive),
        "state": value.state,
        "loss": _loss(value.loss),
        "copies": 0,
        **dict.fromkeys(_MEASUREMENTS.split()),
    }
    if presence := value.presence:
        found |= pick(presence, "copies share turns_since middle index")
        found |= {"depth": presence.last.depth, "tokens_since": presence.last.since}
        found["band"] = None if presence.index is None else prior.band(presence.index)
    return found


def _loss(value: Loss | None) -> Fields | None:
    return pick(value, "turn cause nearest") if value else None
