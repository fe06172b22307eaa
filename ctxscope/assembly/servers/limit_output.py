"""This script runs a server, passes its output on, and stops it if it writes without end.

It runs as a process of its own, between the SDK and the server, and imports nothing of ctxscope's.
Its own standard error says in one line what became of the server.
"""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

MOST_BYTES = 16 << 20
MOST_LINES = 5_000


def main(program: str, *arguments: str) -> str:
    try:
        command = [_located(program), *arguments]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError as error:
        return f"could not be started ({error.strerror})"
    assert server.stdout
    size = lines = 0
    while chunk := os.read(server.stdout.fileno(), 1 << 16):
        size, lines = size + len(chunk), lines + chunk.count(b"\n")
        if size > MOST_BYTES or lines > MOST_LINES:
            server.kill()
            return "was stopped, because it wrote without end"
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    return f"ended with code {server.wait()} before it listed its tools"


def _located(program: str) -> str:
    """Windows looks in the current folder first, where a project can hold its own `npx.cmd`."""
    if sys.platform == "win32":
        folders = [""] if os.path.dirname(program) else filter(os.path.isabs, os.get_exec_path())  # noqa: PTH120
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
        names = [program + end for end in endings if end]
        names = [program] if program.lower().endswith(tuple(filter(None, endings))) else names
        files = (Path(folder, name).absolute() for folder in folders for name in names)
        if found := next(filter(os.path.isfile, files), None):
            return str(found)
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    return program


if __name__ == "__main__":
    print(main(*sys.argv[1:]), file=sys.stderr, flush=True)
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)  # The server may have started processes of its own.
