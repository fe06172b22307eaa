"""This module follows parent links to find the records that a request was built from."""

from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from ctxscope.agents.claude_code.log.index import Index, Node, RecordRole, Reply
from ctxscope.agents.jsonl import ByteRange, JsonLines
from ctxscope.wire.json_values import Json, as_object, as_text, as_texts

_SIDE_ROLES = (RecordRole.RESULT, RecordRole.ATTACHMENT, RecordRole.META, RecordRole.UNSENT)
_BRIDGE_REACH = 1000
_WRITTEN_EARLY = 4
"""A record can be written a few lines ahead of its parent."""


class ChainSlice(NamedTuple):
    """A slice is the part of a chain that leads back from a record to the reply before it."""

    previous: Reply | None
    nodes: list[Node]
    """The oldest comes first. After a compaction they start at its boundary or its summary."""
    compacted: bool
    broken: bool
    """The log lacks a record that the chain names."""


class Chain:
    def __init__(self, index: Index, file: JsonLines) -> None:
        self._index = index
        self._file = file

    def before(self, reply: Reply) -> ChainSlice:
        first = reply.nodes[0]
        parent = self._parent(first)
        chain_slice = self.ending_at(parent, first)
        return chain_slice._replace(broken=True) if self._is_orphan(first) else chain_slice

    def ending_at(self, node: Node | None, child: Node | None = None) -> ChainSlice:
        """Return the slice that ends with `node`. Only a reply before `child` can start it."""
        nodes: dict[str, Node] = {}
        previous = None
        broken = False
        while node and node.uuid not in nodes:
            if node.role is RecordRole.REPLY:
                previous = self._index.replies[node.link]
                if child and previous.nodes[0].span >= child.span:
                    previous = None
                    broken = True
                break
            nodes[node.uuid] = node
            if node.role is RecordRole.BOUNDARY:
                return ChainSlice(None, list(reversed(nodes.values())), True, broken)
            broken = broken or self._is_orphan(node)
            node = self._parent(node)
        ordered = list(reversed(nodes.values()))
        # Old clients write no boundary, and some link the summary to a stale parent.
        for position, candidate in enumerate(ordered):
            if candidate.role is RecordRole.SUMMARY:
                return ChainSlice(None, ordered[position:], True, broken)
        return ChainSlice(previous, ordered, False, broken)

    def records(self, chain_slice: ChainSlice, since: Reply | None = None) -> list[Json]:
        """Return what was sent, from the reply `since` (or the start) to the end of the slice."""
        rounds = [self._round(chain_slice)]
        while chain_slice.previous and chain_slice.previous != since:
            chain_slice = self.before(chain_slice.previous)
            rounds.append(self._round(chain_slice))
        nodes = (node for round_ in reversed(rounds) for node in round_)
        return self._read(nodes)

    def answered(self, reply: Reply) -> list[Json]:
        """Return a reply, the results of its calls, and what the client attached to those."""
        side = self._side_branches(reply, None) if reply.calls_tools else []
        nodes = reply.nodes + sorted(side)
        return self._read(nodes)

    def prompts_after(self, reply: Reply) -> list[Json]:
        """Return the prompts that follow a reply, across compactions, up to the next reply."""
        last = reply.nodes[-1]
        nodes = self._index.nodes
        following = (nodes[at] for at in range(self._index.positions[last.uuid] + 1, len(nodes)))
        own = (node for node in following if node.sidechain == last.sidechain)
        ends: list[Node | None] = [None]
        for node in takewhile(lambda node: node.role is not RecordRole.REPLY, own):
            if node.role is RecordRole.BOUNDARY:
                ends.append(None)
            elif node.role is not RecordRole.UNSENT:
                ends[-1] = node
        slices = (s for s in map(self.ending_at, ends) if s.compacted or s.previous == reply)
        return self._read(n for s in slices for n in s.nodes if n.role is RecordRole.PROMPT)

    def _read(self, nodes: Iterable[Node]) -> list[Json]:
        """Read the records that were sent. Replies that share an id each get their own."""
        sent = [node for node in nodes if node.role is not RecordRole.UNSENT]
        records = self._file.read(node.span for node in sent)
        for node, record in zip(sent, records, strict=True) if self._index.reused_ids else ():
            if node.role is RecordRole.REPLY and "message" in record:
                record["message"]["id"] = node.link
        return records

    def _round(self, chain_slice: ChainSlice) -> list[Node]:
        """Return a reply and everything that answered it."""
        if chain_slice.previous is None:
            return self._with_preserved(chain_slice.nodes)
        side = (
            self._side_branches(chain_slice.previous, chain_slice.nodes)
            if chain_slice.previous.calls_tools
            else []
        )
        return chain_slice.previous.nodes + (
            sorted(chain_slice.nodes + side) if side else chain_slice.nodes
        )

    def _side_branches(self, reply: Reply, on_chain: list[Node] | None) -> list[Node]:
        """Each parallel result hangs off its own call, so the chain passes most of them by."""
        end = max(node.span for node in on_chain or reply.nodes)
        known = {node.uuid for node in on_chain or ()}
        children = self._children(reply, end)
        found = []
        pending = list(reply.nodes)
        while pending:
            for child in children.get(pending.pop().uuid, ()):
                in_time = on_chain is None or child.span <= end or child.role is RecordRole.RESULT
                if child.role in _SIDE_ROLES and in_time:
                    pending.append(child)
                    if child.uuid not in known:
                        found.append(child)
        return found

    def _with_preserved(self, nodes: list[Node]) -> list[Node]:
        """Put back the last messages before a compaction, which are not written again."""
        if not nodes or nodes[0].role is not RecordRole.BOUNDARY:
            return nodes
        metadata = as_object(self._file.read([nodes[0].span])[0].get("compactMetadata"))
        listed = as_object(metadata.get("preservedMessages"))
        segment = as_object(metadata.get("preservedSegment"))
        uuids = as_texts(listed.get("uuids")) or self._preserved_uuids(segment)
        on_chain = [node.uuid for node in nodes]
        anchor = (listed or segment).get("anchorUuid")
        after = on_chain.index(anchor) + 1 if anchor in on_chain else 1
        known = self._index.by_uuid
        kept = [known[uuid] for uuid in uuids if uuid in known and uuid not in on_chain]
        return nodes[:after] + kept + nodes[after:]

    def _preserved_uuids(self, segment: Json) -> list[str]:
        uuids: dict[str, None] = {}
        node = self._index.by_uuid.get(as_text(segment.get("tailUuid")))
        while node and node.uuid not in uuids:
            uuids[node.uuid] = None
            if node.uuid == segment.get("headUuid"):
                return list(reversed(uuids))
            node = self._index.by_uuid.get(node.parent)
        return []

    def _is_orphan(self, node: Node) -> bool:
        return bool(node.parent) and node.parent not in self._index.by_uuid

    def _parent(self, node: Node) -> Node | None:
        """Return a record's parent or, where that was lost, the record written before it."""
        if not self._is_orphan(node):
            return self._index.by_uuid.get(node.parent)
        position = self._index.positions[node.uuid]
        places = range(position - 1, max(position - _BRIDGE_REACH, 0) - 1, -1)
        earlier = (self._index.nodes[at] for at in places)
        return next(
            (candidate for candidate in earlier if candidate.sidechain == node.sidechain), None
        )

    def _children(self, reply: Reply, end: ByteRange) -> dict[str, list[Node]]:
        """Map parents to children around a reply: up to `end`, and on until the next round."""
        nodes = self._index.nodes
        first = reply.nodes[0]
        children: dict[str, list[Node]] = {}
        for position in range(
            max(self._index.positions[first.uuid] - _WRITTEN_EARLY, 0), len(nodes)
        ):
            node = nodes[position]
            is_next = node.role >= RecordRole.SUMMARY and node.link != first.link
            if is_next and node.span > end and node.sidechain == first.sidechain:
                break
            children.setdefault(node.parent, []).append(node)
        return children
