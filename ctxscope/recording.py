"""This module saves each request that an SDK's client sends to a model, with its response."""

import json
import os
import sys
import threading
import time
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from ctxscope.model.errors import CtxscopeError
from ctxscope.wire import endpoints

Client = TypeVar("Client")

_STARTED = "ctxscope_started"
_WRITING = threading.Lock()
_LOCKED_BYTE = 1 << 40
"""A locked byte cannot be read, so this one lies far past the end of the file."""
_PATIENCE_SECONDS = 5


def record(client: Client, path: str | os.PathLike[str]) -> Client:
    """Make an Anthropic or OpenAI client append its exchanges to a file, and return the client.

    The client may be sync or async, and a streamed response is saved when its stream closes.
    No header is saved. `load` and every command read the file.
    """
    http = getattr(client, "_client", client)
    hooks = getattr(http, "event_hooks", None)
    if not isinstance(hooks, dict):
        raise CtxscopeError(f"a {type(client).__name__} is not a client of Anthropic's or OpenAI's")
    recorder = _Recorder(Path(path).absolute())
    if not any(getattr(hook, "__self__", None) == recorder for hook in hooks["response"]):
        is_async = hasattr(http, "aclose")
        hooks["request"].append(recorder.start_async if is_async else recorder.start)
        hooks["response"].append(recorder.watch_async if is_async else recorder.watch)
    return client


class _Recorder:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._append(b"")
        except OSError as error:
            raise CtxscopeError(f"cannot write {path}: {error.strerror}") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Recorder) and other._path == self._path

    def __hash__(self) -> int:
        return hash(self._path)

    def start(self, request: Any) -> None:
        request.extensions[_STARTED] = datetime.now(UTC).isoformat()

    def watch(self, response: Any, is_async: bool = False) -> None:
        if response.request.method != "POST" or not endpoints.asks_a_model(response.url.path):
            return
        if response.has_redirect_location:  # The same request goes on to the new address.
            return
        if response.is_closed:
            self._save(response, response.text)
        else:
            response.stream = self._copying(response, is_async)

    async def start_async(self, request: Any) -> None:
        self.start(request)

    async def watch_async(self, response: Any) -> None:
        self.watch(response, is_async=True)

    def _copying(self, response: Any, is_async: bool) -> object:
        """Wrap a response's stream, so that what passes through is saved when it closes."""
        httpx: Any = _httpx_of(response)
        stream = response.stream
        # An SDK can stop at the last event, and then read on from there.
        rest: Any = aiter(stream) if is_async else iter(stream)
        chunks: list[bytes] = []

        @cache  # httpx closes a stream again if the first try was cancelled.
        def save_once() -> None:
            text = ""
            with suppress(httpx.DecodingError):
                text = httpx.Response(200, headers=response.headers, content=b"".join(chunks)).text
            self._save(response, text)

        class Copying(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
            def __iter__(self) -> Iterator[bytes]:
                for chunk in rest:
                    chunks.append(chunk)
                    yield chunk

            async def __aiter__(self) -> AsyncIterator[bytes]:
                async for chunk in rest:
                    chunks.append(chunk)
                    yield chunk

            def close(self) -> None:
                save_once()
                stream.close()

            async def aclose(self) -> None:
                save_once()
                await stream.aclose()

        return Copying()

    def _save(self, response: Any, text: str) -> None:
        """A fault here must not fail the program's own request."""
        request = response.request
        if isinstance(request.stream, _httpx_of(response).ByteStream):
            request.read()  # After a redirect, the body is there only as a stream.
        answer: object = text
        with suppress(ValueError):
            answer = json.loads(text)
        try:
            exchange = {
                endpoints.RECORDING_KEY: endpoints.RECORDING_VERSION,
                "time": request.extensions.get(_STARTED),
                "model": endpoints.model_in(request.url.path) or None,
                "request": json.loads(request.content),
                # An error's text can quote the key that was refused.
                "response": answer if response.is_success else None,
            }
            self._append(json.dumps(exchange).encode() + b"\n")
        except (OSError, ValueError, RuntimeError) as error:
            warnings.warn(f"ctxscope did not record a request: {error}", stacklevel=1)

    def _append(self, line: bytes) -> None:
        def for_its_owner(name: str, flags: int) -> int:
            return os.open(name, flags, 0o600)

        with _WRITING, open(self._path, "ab", 0, opener=for_its_owner) as file, _locked(file):
            file.write(line)


def _httpx_of(response: Any) -> Any:
    """SDKs differ in which build of httpx they use."""
    return sys.modules[type(response).__module__.partition(".")[0]]


@contextmanager
def _locked(file: BinaryIO) -> Iterator[None]:
    """Windows appends in two steps, so one process could write over another's line."""
    if sys.platform == "win32":
        import msvcrt

        def locks(mode: int) -> bool:
            with suppress(OSError):
                file.seek(_LOCKED_BYTE)
                msvcrt.locking(file.fileno(), mode, 1)
                return True
            return False

        # Where the disk has no locks, a line is still worth writing.
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not locks(msvcrt.LK_NBLCK) and time.monotonic() < deadline:
            time.sleep(0.005)
        try:
            yield
        finally:
            locks(msvcrt.LK_UNLCK)
    else:
        yield
