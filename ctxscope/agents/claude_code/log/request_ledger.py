"""This module rebuilds requests from the ledger of current clients, and proves them by digest."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ctxscope.agents.claude_code.log.compose_messages import content_of, joined_replies
from ctxscope.agents.claude_code.log.index import Index, LedgerEntry, RecordRole
from ctxscope.agents.claude_code.log.request_digest import CanonicalJson, canonical, digest
from ctxscope.agents.jsonl import ByteRange, JsonLines
from ctxscope.wire.anthropic import blocks
from ctxscope.wire.json_values import Json, as_list, as_object, as_objects, parse

_REMEMBERED_BYTES = 32 << 20


class IncompleteLedgerError(Exception):
    """The ledger names something that the log does not hold."""


class Ledger:
    def __init__(self, index: Index, file: JsonLines) -> None:
        self._index = index
        self._file = file
        self._canonical: dict[str, CanonicalJson] = {}
        self._canonical_bytes = 0

    def hashes(self, request: LedgerEntry) -> list[str]:
        """Return the hash of each message of a request."""
        pieces = [request.tail]
        wanted = request.keep
        while wanted:
            base = self._index.requests.get(request.base)
            if base is None or base.span >= request.span or length(base) < wanted:
                raise IncompleteLedgerError
            pieces.append(base.tail[: max(wanted - base.keep, 0)])
            request = base
            wanted = min(wanted, base.keep)
        return [hash_ for piece in reversed(pieces) for hash_ in piece]

    def shape(self, request: LedgerEntry) -> Json:
        """Return the system prompt and tools."""
        if request.shape not in self._index.shapes:
            raise IncompleteLedgerError
        return as_object(self._file.read([self._index.shapes[request.shape]])[0].get("shape"))

    def messages(self, hashes: Sequence[str], records: list[Json]) -> list[Json]:
        """Find messages by hash. One that follows from ordinary records is not stored again."""
        blobs = self._index.blobs
        stored = [hash_ for hash_ in hashes if hash_ in blobs]
        read = self._file.read(blobs[hash_] for hash_ in stored)
        found = {h: _in_blocks(blob) for h, blob in zip(stored, read, strict=True)}
        if len(stored) < len(hashes):
            found = {digest(message): message for message in _implied(records)} | found
        messages = [
            found[hash_] if hash_ in found else self._find_off_chain(hash_) for hash_ in hashes
        ]
        for hash_, message in zip(hashes, messages, strict=True):
            self._remember(hash_, message)
        return messages

    def body(self, request: LedgerEntry, records: list[Json]) -> Json:
        entry = self._file.read([request.span])[0]
        messages: list[Any] = self.messages(self.hashes(request), records)
        return self._assembled(entry, request, messages)

    def matches_digest(self, request: LedgerEntry, records: Callable[[], list[Json]]) -> bool:
        """Say whether the rebuilt request hashes to what the client recorded on sending it."""
        entry = self._file.read([request.span])[0]
        hashes = self.hashes(request)
        messages: list[Any] = [self._canonical.get(hash_) for hash_ in hashes]
        if None in messages:
            messages = self.messages(hashes, records())
        return digest(self._assembled(entry, request, messages)) == entry.get("requestDigest")

    def _assembled(self, entry: Json, request: LedgerEntry, messages: list[Any]) -> Json:
        body: Any = {**as_object(entry.get("params")), **self.shape(request), "messages": messages}
        for mark in as_objects(entry.get("cacheControl")):
            body = _marked(body, as_list(mark.get("path")), mark.get("value"))
        return as_object(body)

    def _remember(self, hash_: str, message: Json) -> None:
        """Keep each message's canonical JSON, so that proving the next turn costs only its hash."""
        if hash_ in self._canonical:
            return
        if self._canonical_bytes > _REMEMBERED_BYTES:
            self._canonical = {}
            self._canonical_bytes = 0
        self._canonical[hash_] = CanonicalJson(canonical(message))
        self._canonical_bytes += len(self._canonical[hash_])

    def _find_off_chain(self, hash_: str) -> Json:
        """Find a message whose records are not on the request's own chain."""
        for message in _implied(self._file.read(self._records_by_digest.get(hash_, ()))):
            if digest(message) == hash_:
                return message
        raise IncompleteLedgerError

    @cached_property
    def _records_by_digest(self) -> dict[str, list[ByteRange]]:
        """Return the records behind every message that the log implies."""
        groups = [[node.span for node in reply.nodes] for reply in self._index.replies.values()]
        run: list[ByteRange] = []
        for node in self._index.nodes:
            if node.role in (RecordRole.REPLY, RecordRole.SYNTHETIC_REPLY):
                groups += [run] if node.role is RecordRole.REPLY else [run, [node.span]]
                run = []
            elif node.role in (
                RecordRole.RESULT,
                RecordRole.PROMPT,
                RecordRole.META,
                RecordRole.SUMMARY,
            ):
                run.append(node.span)
        return {
            digest(message): group
            for group in filter(None, [*groups, run])
            for message in _implied(self._file.read(group))
        }


def length(request: LedgerEntry) -> int:
    return request.keep + len(request.tail)


def _in_blocks(blob: Json) -> Json:
    """The digest is taken with a string content written as one text block."""
    message = as_object(blob.get("message"))
    content = message.get("content")
    return {**message, "content": blocks(content)} if isinstance(content, str) else message


def _implied(records: list[Json]) -> Iterator[Json]:
    """Yield each reply, each user record, and each run of user records since a reply."""
    for reply in joined_replies(records):
        yield {"role": "assistant", "content": content_of(reply)}
    run: list[Json] = []
    for record in records:
        if record.get("type") == "assistant":
            run = []
        elif record.get("type") == "user":
            content = content_of(record)
            yield {"role": "user", "content": content}
            if run:
                yield {"role": "user", "content": run + content}
            run = run + content


def _marked(value: Any, path: list[Any], mark: object) -> Any:
    """Return a copy of `value` with a cache mark at `path`. Equal messages share one object."""
    if isinstance(value, CanonicalJson):
        value = parse(bytes(value))
    if not path:
        return {**as_object(value), "cache_control": mark}
    try:
        copy = value.copy()
        copy[path[0]] = _marked(value[path[0]], path[1:], mark)
    except (AttributeError, LookupError, TypeError):
        raise IncompleteLedgerError from None
    return copy
