"""The requests that one session of a log made, in the order sent, and how they are related."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from ctxscope.agents.claude_code.chain import Chain, Gap
from ctxscope.agents.claude_code.index import Index, Node, Reply, Request, Role
from ctxscope.model.text import one_line
from ctxscope.model.turn import Turn, Usage
from ctxscope.wire import anthropic
from ctxscope.wire.values import as_time

_ENDS_A_REQUEST = (Role.REPLY, Role.SYNTHETIC_REPLY, Role.BOUNDARY, Role.SUMMARY)


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request. A rejected one has no reply, and an old client's has no ledger entry."""

    turn: Turn
    reply: Reply | None
    request: Request | None
    gap: Gap
    billed: tuple[Usage, ...]
    version: str
    offset: int
    broken: bool
    """Whether the log lacks some record of the conversation that it carried."""


class _Sent(NamedTuple):
    offset: int
    source: Reply | Request


def inline_subagents(index: Index, chain: Chain) -> dict[Node, list[Reply]]:
    """The replies of subagents that early clients wrote into the main log, by first record."""
    if all(node.sidechain for node in index.nodes):
        return {}
    threads: dict[Node, list[Reply]] = {}
    roots: dict[str, Node] = {}
    for reply in index.replies.values():
        first = reply.nodes[0]
        if first.sidechain:
            gap = chain.before(reply)
            earlier = roots.get(gap.previous.nodes[0].link) if gap.previous else None
            root = roots[first.link] = earlier or next(iter(gap.nodes), first)
            threads.setdefault(root, []).append(reply)
    return threads


def exchanges(index: Index, chain: Chain, thread: list[Reply] | None) -> list[Exchange]:
    """The log's own session, or the inline subagent whose replies are `thread`."""
    found: list[Exchange] = []
    turn_of: dict[str, int] = {}
    boundaries = [node.span[0] for node in index.nodes if node.role is Role.BOUNDARY]
    for offset, source in sorted(_sent(index, thread), key=lambda sent: sent.offset):
        if isinstance(source, Reply):
            reply, request, gap = source, index.requests.get(source.request), chain.before(source)
        else:
            reply, request, gap = None, source, chain.ending_at(_last_record(index, source))
        parent = turn_of.get(gap.previous.nodes[0].link) if gap.previous else None
        broken = gap.broken or (parent is not None and found[parent - 1].broken)
        if gap.compacted:
            before = _before_compaction(index, chain, gap.nodes[0], boundaries)
            parent = turn_of.get(before) or len(found) or None
        model = one_line(source.model) or "unknown"
        billed, own = anthropic.passes(reply.usage if reply else {}, model)
        known = own.input > 0
        turn = Turn(
            turn=len(found) + 1,
            parent=parent,
            time=as_time((request or source).time),
            model=model,
            reported=own.input if known else None,
            cache_read=own.cache_read if known else None,
            cache_write=own.cache_write if known else None,
            output=sum(each.output for each in billed) if known else None,
            compacted=gap.compacted,
        )
        billed = billed if known else ()
        found.append(Exchange(turn, reply, request, gap, billed, source.version, offset, broken))
        if reply:
            turn_of[reply.nodes[0].link] = turn.turn
    return found


def _sent(index: Index, thread: list[Reply] | None) -> list[_Sent]:
    if thread is not None:
        return [_Sent(reply.nodes[0].span[0], reply) for reply in thread]
    is_subagent = bool(index.nodes) and all(node.sidechain for node in index.nodes)
    replies = [
        _Sent(reply.nodes[0].span[0], reply)
        for reply in index.replies.values()
        if reply.nodes[0].sidechain == is_subagent
        and (not reply.inherited or reply.request in index.requests)
    ]
    answered = {reply.request for reply in index.replies.values()}
    return replies + [
        _Sent(request.span[0], request)
        for request in index.requests.values()
        if request.id not in answered and (is_subagent or not request.sidechain)
    ]


def _last_record(index: Index, request: Request) -> Node | None:
    """The newest record of an unanswered request, whose ledger entry may be written early."""
    nodes, end = index.nodes, request.nodes_before
    while end < len(nodes) and nodes[end].role not in _ENDS_A_REQUEST:
        if nodes[end].role is Role.UNSENT or nodes[end].parent != nodes[end - 1].uuid:
            break
        end += 1
    return nodes[end - 1] if end else None


def _before_compaction(index: Index, chain: Chain, boundary: Node, boundaries: list[int]) -> str:
    """The id of the last reply that a compaction replaced, unless its link is stale."""
    previous = chain.ending_at(index.by_uuid.get(boundary.link)).previous
    if not previous:
        return ""
    first = previous.nodes[0]
    is_stale = bisect_left(boundaries, first.span[0]) != bisect_left(boundaries, boundary.span[0])
    return "" if is_stale else first.link
