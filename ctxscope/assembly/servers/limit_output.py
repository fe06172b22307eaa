"""This script runs a server, passes its output on, and stops it if it writes without end.

It runs as a process of its own, between the SDK and the server, and imports nothing of ctxscope's.
Its own standard error says in one line what became of the server.
"""

import os
import shutil
import signal
import subprocess
import sys

MOST_BYTES = 16 << 20
MOST_LINES = 5_000


def main(program: str, *arguments: str) -> str:
    try:
        command = [shutil.which(program) or program, *arguments]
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


if __name__ == "__main__":
    print(main(*sys.argv[1:]), file=sys.stderr, flush=True)
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)  # The server may have started processes of its own.
