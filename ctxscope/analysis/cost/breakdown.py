"""This module breaks a bill down: by kind, then by file or command, and then by turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ctxscope.analysis.cost.attribution import Overhead, Subject, ThreadRole
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.groupings import UNTYPED_SUBAGENT, prompt_finder
from ctxscope.analysis.cost.spending import Amount, ThreadSpending
from ctxscope.model.enums import Kind

_OF_NO_TURN = (Overhead.UNSEEN_HEAD, Kind.UNSEEN)
"""Every request pays for these, and none of them caused it."""


class Cause(NamedTuple):
    """This turn brought a part in, missed the cache, wrote a reply or led to a subagent."""

    session: str
    turn: int


@dataclass(slots=True)
class Share(Amount):
    """A share of the bill is named by a kind, by a subject's name, or by a cause."""

    key: str | Cause = ""
    """The name is empty for whatever belongs to no file, command or tool."""
    inside: Sequence["Share"] = ()
    """These add up to it, if there are any. The dearest comes first."""


class _Item(NamedTuple):
    keys: tuple[str | Cause, ...]
    cost: float
    tokens: float


def breakdown(bill: ItemisedBill) -> list[Share]:
    return _shares([item for each in bill.threads for item in _items(each) if any(item[1:])], 0)


def _shares(items: Sequence[_Item], depth: int) -> list[Share]:
    groups: dict[str | Cause, list[_Item]] = defaultdict(list)
    for item in items:
        if depth < len(item.keys):
            groups[item.keys[depth]].append(item)
    shares = [
        Share(
            cost=sum(item.cost for item in group),
            tokens=sum(item.tokens for item in group),
            key=key,
            inside=_shares(group, depth + 1),
        )
        for key, group in groups.items()
    ]
    if [share.key for share in shares] == [""]:
        return list(shares[0].inside)
    return sorted(shares, key=lambda share: (-share.cost, -share.tokens))


def _items(each: ThreadSpending) -> Iterator[_Item]:
    if not each.is_main:
        yield from _of_another_thread(each)
        return
    requests, subjects, ref = each.thread.requests, each.thread.subjects, each.session.ref
    for subject, part in each.parts():
        cause = Cause(ref, requests[part.first].turn)
        yield _Item((subject.kind, _name(subject), cause), each.cost_of(part), each.tokens_of(part))
    for request in each.requests:
        for at, cost, tokens in request.charges:
            kind, name = subjects[at].kind, _name(subjects[at])
            if kind == Overhead.CACHE_MISSES and request.miss:
                name = request.miss.reason
            keys = (kind,) if kind in _OF_NO_TURN else (kind, name, Cause(ref, request.turn))
            yield _Item(keys, cost, tokens)


def _of_another_thread(each: ThreadSpending) -> Iterator[_Item]:
    is_summary = each.thread.role == ThreadRole.SUMMARY
    kind = Overhead.SIDE_REQUESTS if is_summary else Overhead.SUBAGENTS
    name = "" if is_summary else each.thread.type or UNTYPED_SUBAGENT
    prompt_of = prompt_finder(each)
    for request in each.requests:
        prompt = prompt_of(request)
        cause = Cause(each.session.ref, prompt.turn if prompt else 1)
        yield _Item((kind.value, name, cause), request.cost, request.tokens)


def _name(subject: Subject) -> str:
    names = (subject.path, subject.command, subject.skill, subject.server, subject.tool)
    return next(filter(None, names), subject.subagent)
