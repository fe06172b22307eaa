"""The real process, with streams and folders that are not as they should be."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")
COMMAND = [sys.executable, "-m", "ctxscope"]


def shell(script, cwd=None):
    command = ["sh", "-c", script, "sh", *COMMAND]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


@pytest.mark.parametrize("arguments", [["show", "demo"], ["turns", "demo", "--json"], ["--help"]])
def test_a_closed_pipe_ends_quietly_and_not_as_a_broken_budget(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_ends_quietly(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    process = subprocess.Popen(
        [*COMMAND, "tokens", pipe],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with pipe.open("w"):  # Opens once the command is reading.
        process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_an_ascii_terminal_gets_plain_bars_and_signs():
    done = shell('echo café | PYTHONIOENCODING=ascii "$@" tokens --split --tokenizer o200k')
    assert "c|afe|" in done.stdout
    turns = shell('PYTHONIOENCODING=ascii "$@" turns demo').stdout
    assert turns.startswith("claude-code - ")
    assert " #####" in turns


def test_a_deleted_directory_is_named_as_the_cause(tmp_path):
    done = shell('mkdir gone; cd gone; rmdir ../gone; "$@" sessions', tmp_path)
    assert done.returncode == 2
    assert "the current directory no longer exists" in done.stderr


def test_closed_streams_read_as_empty():
    done = shell('"$@" tokens --tokenizer o200k <&- >&-')
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error_in_one_line():
    done = shell('"$@" --help >/dev/full')
    assert (done.returncode, done.stderr) == (2, "ctxscope: No space left on device\n")
