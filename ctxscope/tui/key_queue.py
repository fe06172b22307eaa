"""This queue hands keys to the app one at a time, so that each acts on what the last one left."""

from collections import deque
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Any

from textual.app import App
from textual.events import Key
from textual.message import Message

_ROUNDS = 2
"""A key's action can post a message of its own, such as an input's that it was submitted."""
_LOST_SECONDS = 0.25


@dataclass
class Echo(Message):
    """This takes a key's way from the focused widget to the app, and so arrives after it."""

    key: Key
    rounds: int


class KeyQueue:
    def __init__(
        self, app: App[Any], press: Callable[[Key], Awaitable[None]], is_busy: Callable[[], bool]
    ) -> None:
        self._app = app
        self._press = press
        self._is_busy = is_busy
        self._waiting: deque[Key] = deque()
        self._pressed: Key | None = None

    @property
    def is_empty(self) -> bool:
        return not (self._waiting or self._pressed)

    def has_waiting(self, names: Collection[str]) -> bool:
        return any(key.key in names for key in self._waiting)

    async def add(self, key: Key) -> None:
        self._waiting.append(key)
        await self.go_on()

    async def go_on(self) -> None:
        if self._waiting and not self._pressed and not self._is_busy():
            key = self._pressed = self._waiting.popleft()
            await self._press(key)
            self._send(Echo(key, _ROUNDS))
            # A dialog that closes drops the messages that were on their way through it.
            self._app.set_timer(_LOST_SECONDS, lambda: self._app.post_message(Echo(key, 0)))

    async def echoed(self, echo: Echo) -> None:
        if echo.key is not self._pressed:
            return
        if echo.rounds > 1:
            self._send(Echo(echo.key, echo.rounds - 1))
        else:
            self._pressed = None
            await self.go_on()

    def _send(self, echo: Echo) -> None:
        if not (self._app.focused or self._app.screen).post_message(echo):
            self._app.post_message(echo)
