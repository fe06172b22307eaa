"""This module lists a session's requests in the order sent, and finds the parent of each."""

from bisect import bisect_left
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from ctxscope.agents.claude_code.log.index import Index, LedgerEntry, Node, RecordRole, Reply
from ctxscope.agents.claude_code.log.parent_chain import Chain, ChainSlice
from ctxscope.model.lazy import LazyList
from ctxscope.model.text import one_line
from ctxscope.model.turn import Turn, TurnRow
from ctxscope.model.usage import Usage
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import as_time

_EXCHANGES_KEPT = 8
_ENDS_A_REQUEST = (
    RecordRole.REPLY,
    RecordRole.SYNTHETIC_REPLY,
    RecordRole.BOUNDARY,
    RecordRole.SUMMARY,
)

# A pass over a whole log indexes the rows, which is several times faster than naming them.
_SPAN = Node._fields.index("span")
_ROLE = Node._fields.index("role")
_SIDECHAIN = Node._fields.index("sidechain")
_NODES = Reply._fields.index("nodes")
_MODEL = Reply._fields.index("model")
_REQUEST = Reply._fields.index("request")
_INHERITED = Reply._fields.index("inherited")
_SIZE = Reply._fields.index("size")
_FOLLOWS = Reply._fields.index("follows")

_Sent = tuple[int, str, bool]
"""This holds a request's offset, its reply's id or else its own, and whether it has a reply."""


class Exchange(NamedTuple):
    """An exchange is a request. A rejected one has no reply, and an old one has no ledger entry."""

    turn: TurnRow
    reply: Reply | None
    request: LedgerEntry | None
    chain_slice: ChainSlice
    version: str
    offset: int
    broken: bool
    """The log lacks some record of the conversation that the request carried."""


def inline_subagents(index: Index, chain: Chain) -> dict[Node, list[str]]:
    """Find the replies of subagents that early clients wrote into the main log, by first record."""
    if is_subagent_log(index):
        return {}
    threads: dict[Node, list[str]] = {}
    roots: dict[str, Node] = {}
    for id_, row in index.reply_rows.items():
        if index.node_rows[row[_NODES][0]][_SIDECHAIN]:
            reply = index.replies[id_]
            chain_slice = chain.before(reply)
            earlier = (
                roots.get(chain_slice.previous.nodes[0].link) if chain_slice.previous else None
            )
            root = roots[id_] = earlier or next(iter(chain_slice.nodes), reply.nodes[0])
            threads.setdefault(root, []).append(id_)
    return threads


class Exchanges:
    """These are the log's own, or those of the inline subagent whose replies are `thread`."""

    def __init__(
        self, index: Index, chain: Chain, thread: list[str] | None, copied: set[str]
    ) -> None:
        self._index = index
        self._chain = chain
        self._sent = sorted(sent for sent in _sent(index, thread) if sent[1] not in copied)
        self._turn_rows: list[TurnRow] = []
        self._turn_of: dict[str, int] = {}
        self._broken: set[int] = set()
        self._link_turns()
        # A step asks for its own exchange and its parent's several times.
        self._exchange = lru_cache(_EXCHANGES_KEPT)(self._build_exchange)
        self.turns = LazyList(self._turn_rows, cache(self._turn))

    def __getitem__(self, turn: int) -> Exchange:
        return self._exchange(turn)

    def _build_exchange(self, turn: int) -> Exchange:
        offset, key, has_reply = self._sent[turn - 1]
        reply, request, source = self._sources(turn)
        chain_slice = self._chain_slice(key, has_reply)
        return Exchange(
            self._turn_rows[turn - 1],
            reply,
            request,
            chain_slice,
            source.version,
            offset,
            turn in self._broken,
        )

    @property
    def first_broken(self) -> int | None:
        return min(self._broken, default=None)

    def last_before(self, offset: int) -> int:
        """Return the last turn that was sent before a place in the log, or 0."""
        return bisect_left(self._sent, (offset,))

    def key(self, turn: int) -> str:
        return self._sent[turn - 1][1]

    def may_add_typed_text(self, turn: int) -> bool:
        """If the chain was written in order, a turn adds only what lies since its parent."""
        offset, key, has_reply = self._sent[turn - 1]
        parent = self._turn_rows[turn - 1].parent
        if not (parent and has_reply and self._index.reply_rows[key][_FOLLOWS]):
            return True
        typed = self._index.typed_offsets
        return bisect_left(typed, self._sent[parent - 1][0]) < bisect_left(typed, offset)

    def billed(self, turn: int) -> tuple[Usage, ...]:
        reply = self._sources(turn)[0]
        turn_row = self._turn_rows[turn - 1]
        return (
            anthropic.passes(reply.usage, turn_row.model)[0] if reply and turn_row.reported else ()
        )

    def _link_turns(self) -> None:
        replies = self._index.reply_rows
        turn_of = self._turn_of
        broken = self._broken
        for turn, (_, key, has_reply) in enumerate(self._sent, 1):
            if has_reply:
                row = replies[key]
                model = row[_MODEL]
                size = row[_SIZE]
                follows = row[_FOLLOWS]
            else:
                model = self._index.requests[key].model
                size = 0
                follows = ""
            if follows:
                parent = turn_of.get(follows)
                compacted = False
            else:
                parent, compacted = self._parent(turn, self._chain_slice(key, has_reply))
            if parent in broken and not compacted:
                broken.add(turn)
            self._turn_rows.append(
                TurnRow(turn, parent, _model_name(model), size or None, compacted)
            )
            if has_reply:
                turn_of[key] = turn

    def _parent(self, turn: int, chain_slice: ChainSlice) -> tuple[int | None, bool]:
        """Return a turn's parent, and whether a compaction lies between the two."""
        if chain_slice.broken:
            self._broken.add(turn)
        if chain_slice.compacted:
            replaced = self._turn_of.get(self._before_compaction(chain_slice.nodes[0]))
            return replaced or turn - 1 or None, True
        previous = chain_slice.previous
        return (self._turn_of.get(previous.nodes[0].link) if previous else None), False

    def _before_compaction(self, boundary: Node) -> str:
        """Return the id of the last reply that a compaction replaced, unless its link is stale."""
        previous = self._chain.ending_at(self._index.by_uuid.get(boundary.link)).previous
        if not previous:
            return ""
        first = previous.nodes[0]
        between = self._boundaries
        is_stale = bisect_left(between, first.span) != bisect_left(between, boundary.span)
        return "" if is_stale else first.link

    @cached_property
    def _boundaries(self) -> list[tuple[int, int]]:
        boundary = int(RecordRole.BOUNDARY)
        return [row[_SPAN] for row in self._index.node_rows if row[_ROLE] == boundary]

    def _chain_slice(self, key: str, has_reply: bool) -> ChainSlice:
        if has_reply:
            return self._chain.before(self._index.replies[key])
        return self._chain.ending_at(_last_record(self._index, self._index.requests[key]))

    def _sources(self, turn: int) -> tuple[Reply | None, LedgerEntry | None, Reply | LedgerEntry]:
        _, key, has_reply = self._sent[turn - 1]
        if has_reply:
            reply = self._index.replies[key]
            return reply, self._index.requests.get(reply.request), reply
        request = self._index.requests[key]
        return None, request, request

    def _turn(self, turn_row: TurnRow) -> Turn:
        reply, request, source = self._sources(turn_row.turn)
        billed, own = anthropic.passes(reply.usage if reply else {}, turn_row.model)
        known = turn_row.reported is not None
        return Turn(
            turn=turn_row.turn,
            parent=turn_row.parent,
            time=as_time((request or source).time),
            model=turn_row.model,
            reported=turn_row.reported,
            cache_read=own.cache_read if known else None,
            cache_write=own.cache_write if known else None,
            output=sum(usage.output for usage in billed) if known else None,
            compacted=turn_row.compacted,
        )


@cache
def _model_name(logged: str) -> str:
    return one_line(logged) or "unknown"


def is_subagent_log(index: Index) -> bool:
    """Say whether the whole file is one subagent's."""
    return bool(index.node_rows) and all(row[_SIDECHAIN] for row in index.node_rows)


def _sent(index: Index, thread: list[str] | None) -> list[_Sent]:
    nodes = index.node_rows
    replies = index.reply_rows
    requests = index.request_rows
    if thread is not None:
        return [(index.replies[id_].nodes[0].span[0], id_, True) for id_ in thread]
    is_subagent = is_subagent_log(index)
    answered = [
        (first[_SPAN][0], id_, True)
        for id_, row in replies.items()
        if (first := nodes[row[_NODES][0]])[_SIDECHAIN] == is_subagent
        if not row[_INHERITED] or row[_REQUEST] in requests
    ]
    unanswered = (
        index.requests[id_] for id_ in requests.keys() - {row[_REQUEST] for row in replies.values()}
    )
    return answered + [
        (request.span[0], request.id, False)
        for request in unanswered
        if is_subagent or not request.sidechain
    ]


def _last_record(index: Index, request: LedgerEntry) -> Node | None:
    """Return an unanswered request's newest record. Its ledger entry may be written early."""
    nodes, end = index.nodes, request.nodes_before
    while end < len(nodes) and nodes[end].role not in _ENDS_A_REQUEST:
        if nodes[end].role is RecordRole.UNSENT or nodes[end].parent != nodes[end - 1].uuid:
            break
        end += 1
    return nodes[end - 1] if end else None
