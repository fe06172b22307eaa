"""A loopback HTTP server that stands in for a provider and keeps every request."""

import json
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from tests.conformance.rig.scenario import Json

# Each sandbox has a network of its own, so a fixed port never clashes.
_ADDRESS = ("127.0.0.1", 8765)
URL = "http://{}:{}".format(*_ADDRESS)


@dataclass(frozen=True)
class Response:
    text: str
    status: int = 200
    media: str = "application/json"

    @classmethod
    def events(cls, events: Iterable[Json]) -> Self:
        frames = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return cls("".join(frames), media="text/event-stream")


Responder = Callable[[int, str, bytes], Response]
"""Answers a request, given its number, URL path and body. Called from several threads."""


def request_file(recording: Path, number: int) -> Path:
    return recording / f"requests/{number:03d}.json"


def serve(recording: Path, respond: Responder) -> None:
    """Answer requests in the background until this process ends."""
    numbering = threading.Lock()
    received = 0

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            nonlocal received
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            with numbering:
                number = received = received + 1
            request_file(recording, number).write_bytes(body)
            response = respond(number, self.path, body)
            data = response.text.encode()
            self.send_response(response.status)
            self.send_header("content-type", response.media)
            self.send_header("content-length", str(len(data)))
            self.send_header("request-id", f"req_{number:03d}")
            self.end_headers()
            self.wfile.write(data)

        def do_GET(self) -> None:
            """Refuse a WebSocket in the way that makes a client fall back to HTTP at once."""
            self.send_response(426)
            self.send_header("content-length", "0")
            self.end_headers()

        def log_message(self, *args: Any, **kwargs: Any) -> None:
            """Keep the mock quiet."""

    request_file(recording, 1).parent.mkdir()
    server = ThreadingHTTPServer(_ADDRESS, Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
