"""An interactive client in tmux, driven by what its screen shows and never by the clock."""

import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tests.conformance.rig.sandbox import ENVIRONMENT

_POLL_SECONDS = 0.25
_PATIENCE_SECONDS = 90


class Terminal:
    """For use inside a sandbox, where the tmux server's socket is private."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], cwd: Path) -> None:
        self._exit_file = Path("/tmp/terminal-exit")
        self._exit_file.write_text("")
        client = shlex.join(["env", "-i", *(f"{k}={v}" for k, v in env.items()), *command])
        script = f"{client}; echo $? > {self._exit_file}"
        _tmux("new-session", "-d", "-x", "160", "-y", "100", "-c", str(cwd), script)

    def type(self, text: str) -> None:
        _tmux("send-keys", "-l", "--", text)

    def press(self, key: str) -> None:
        """Press a key, by its name in tmux."""
        _tmux("send-keys", key)

    def wait_for(self, ready: Callable[[str], bool]) -> None:
        """Wait until the screen is ready on two looks in a row, so that it has settled."""
        looks = [False]

        def settled() -> bool:
            looks.append(ready(_screen()))
            return all(looks[-2:])

        _poll(settled)

    def wait_for_exit(self) -> int:
        _poll(lambda: self._exit_file.read_text() != "")
        return int(self._exit_file.read_text())


def _poll(done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the client is stuck on this screen:\n{_screen().strip()}")
        time.sleep(_POLL_SECONDS)


def _screen() -> str:
    return _tmux("capture-pane", "-p")


def _tmux(*arguments: str) -> str:
    command = ["tmux", "-u", "-f", "/dev/null", "-L", "conformance", *arguments]
    return subprocess.check_output(command, env=ENVIRONMENT, encoding="utf-8")
