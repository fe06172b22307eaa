"""Rebuilds requests from the ledger that current clients write, and proves them by digest."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ctxscope.agents.claude_code.compose import content_of, joined_replies
from ctxscope.agents.claude_code.digest import Spelled, canonical, digest
from ctxscope.agents.claude_code.index import Index, Request, Role
from ctxscope.agents.jsonl import JsonLines, Span
from ctxscope.wire.anthropic import blocks
from ctxscope.wire.values import Json, as_list, as_object, as_objects, parse

_REMEMBERED_BYTES = 32 << 20


class IncompleteLedgerError(Exception):
    """The ledger names something that the log does not hold."""


class Ledger:
    def __init__(self, index: Index, file: JsonLines) -> None:
        self._index = index
        self._file = file
        self._spelled: dict[str, Spelled] = {}
        self._spelled_bytes = 0

    def hashes(self, request: Request) -> list[str]:
        """The hash of each message of a request."""
        pieces, wanted = [request.tail], request.keep
        while wanted:
            base = self._index.requests.get(request.base)
            if base is None or base.span >= request.span or length(base) < wanted:
                raise IncompleteLedgerError
            pieces.append(base.tail[: max(wanted - base.keep, 0)])
            request, wanted = base, min(wanted, base.keep)
        return [each for piece in reversed(pieces) for each in piece]

    def shape(self, request: Request) -> Json:
        """The system prompt and tools."""
        if request.shape not in self._index.shapes:
            raise IncompleteLedgerError
        return as_object(self._file.read([self._index.shapes[request.shape]])[0].get("shape"))

    def messages(self, hashes: Sequence[str], records: list[Json]) -> list[Json]:
        """Messages by hash. One that follows from ordinary records is not stored again."""
        blobs = self._index.blobs
        stored = [each for each in hashes if each in blobs]
        read = self._file.read(blobs[each] for each in stored)
        found = {h: _in_blocks(blob) for h, blob in zip(stored, read, strict=True)}
        if len(stored) < len(hashes):
            found = {digest(message): message for message in _implied(records)} | found
        messages = [found[each] if each in found else self._from_afar(each) for each in hashes]
        for each, message in zip(hashes, messages, strict=True):
            self._remember(each, message)
        return messages

    def body(self, request: Request, records: list[Json]) -> Json:
        entry = self._file.read([request.span])[0]
        messages: list[Any] = self.messages(self.hashes(request), records)
        return self._assembled(entry, request, messages)

    def matches_digest(self, request: Request, records: Callable[[], list[Json]]) -> bool:
        """Whether the rebuilt request hashes to what the client recorded on sending it."""
        entry, hashes = self._file.read([request.span])[0], self.hashes(request)
        messages: list[Any] = [self._spelled.get(each) for each in hashes]
        if None in messages:
            messages = self.messages(hashes, records())
        return digest(self._assembled(entry, request, messages)) == entry.get("requestDigest")

    def _assembled(self, entry: Json, request: Request, messages: list[Any]) -> Json:
        body: Any = {**as_object(entry.get("params")), **self.shape(request), "messages": messages}
        for mark in as_objects(entry.get("cacheControl")):
            body = _marked(body, as_list(mark.get("path")), mark.get("value"))
        return as_object(body)

    def _remember(self, hash_: str, message: Json) -> None:
        """Keep each message's spelling, so that proving the next turn costs only its hashing."""
        if hash_ in self._spelled:
            return
        if self._spelled_bytes > _REMEMBERED_BYTES:
            self._spelled, self._spelled_bytes = {}, 0
        self._spelled[hash_] = Spelled(canonical(message))
        self._spelled_bytes += len(self._spelled[hash_])

    def _from_afar(self, hash_: str) -> Json:
        """A message whose records are not on the request's own chain."""
        for message in _implied(self._file.read(self._everywhere.get(hash_, ()))):
            if digest(message) == hash_:
                return message
        raise IncompleteLedgerError

    @cached_property
    def _everywhere(self) -> dict[str, list[Span]]:
        """The records behind every message that the log implies."""
        groups = [[node.span for node in reply.nodes] for reply in self._index.replies.values()]
        run: list[Span] = []
        for node in self._index.nodes:
            if node.role in (Role.REPLY, Role.SYNTHETIC_REPLY):
                groups += [run] if node.role is Role.REPLY else [run, [node.span]]
                run = []
            elif node.role in (Role.RESULT, Role.PROMPT, Role.META, Role.SUMMARY):
                run.append(node.span)
        return {
            digest(message): group
            for group in filter(None, [*groups, run])
            for message in _implied(self._file.read(group))
        }


def length(request: Request) -> int:
    return request.keep + len(request.tail)


def _in_blocks(blob: Json) -> Json:
    """The digest is taken with a string content written as one text block."""
    message = as_object(blob.get("message"))
    content = message.get("content")
    return {**message, "content": blocks(content)} if isinstance(content, str) else message


def _implied(records: list[Json]) -> Iterator[Json]:
    """Each reply, each user record, and each run of user records since a reply."""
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
    """A copy of `value` with a cache mark at `path`. Equal messages share one object."""
    if isinstance(value, Spelled):
        value = parse(bytes(value))
    if not path:
        return {**as_object(value), "cache_control": mark}
    try:
        copy = value.copy()
        copy[path[0]] = _marked(value[path[0]], path[1:], mark)
    except (AttributeError, LookupError, TypeError):
        raise IncompleteLedgerError from None
    return copy
