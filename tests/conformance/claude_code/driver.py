"""One run of the client: with one prompt, with a stream of them, or on a terminal."""

import json
import re
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tests.conformance.rig.sandbox import CLIENT, HOME, ROOT
from tests.conformance.rig.scenario import Json, write_files
from tests.conformance.rig.terminal import Terminal

_TIMEOUT_SECONDS = 300
_STREAM_FLAGS = ("-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json")
_CURSOR = "❯"
_BUSY = "esc to interrupt"


@dataclass(frozen=True)
class Launch:
    args: list[str]
    env: dict[str, str]
    cwd: Path
    output: IO[bytes]

    def command(self, *flags: str) -> list[str]:
        return [str(CLIENT), *flags, *map(_with_uuid, self.args)]

    def start(self, *flags: str, stdin: int, stdout: int | IO[bytes]) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            self.command(*flags),
            env=self.env,
            cwd=self.cwd,
            stdin=stdin,
            stdout=stdout,
            stderr=self.output,
            start_new_session=True,
        )
        watchdog = threading.Timer(_TIMEOUT_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        return process


def drive(launch: Launch, run: Json) -> int:
    """Play a run's prompts, and give the client's exit code."""
    mode = {"print": _print, "stream": _stream, "tty": _tty}[run.get("mode", "print")]
    return mode(launch, _between_edits(run["prompts"]))


def _print(launch: Launch, prompts: Iterator[Any]) -> int:
    (prompt,) = prompts
    return launch.start("-p", prompt, stdin=subprocess.DEVNULL, stdout=launch.output).wait()


def _stream(launch: Launch, prompts: Iterator[Any]) -> int:
    process = launch.start(*_STREAM_FLAGS, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin and process.stdout
    for prompt in prompts:
        if prompt is not None:
            content = prompt if isinstance(prompt, str) else prompt["content"]
            line = json.dumps({"type": "user", "message": {"role": "user", "content": content}})
            process.stdin.write(line.encode() + b"\n")
            process.stdin.flush()
        for output in process.stdout:
            launch.output.write(output)
            if json.loads(output).get("type") == "result":
                break
    process.stdin.close()
    launch.output.write(process.stdout.read())
    return process.wait()


def _tty(launch: Launch, steps: Iterator[Any]) -> int:
    terminal = Terminal(launch.command(), launch.env, launch.cwd)
    _wait_until_idle(terminal, _CURSOR)
    for step in steps:
        if "key" in step:
            terminal.press(step["key"])
        else:
            _submit(terminal, step["type"])
        _wait_until_idle(terminal, step["until"])
    _submit(terminal, "/exit")
    return terminal.wait_for_exit()


def _submit(terminal: Terminal, text: str) -> None:
    # An Enter that arrives together with the text is taken for a pasted line break.
    terminal.type(text)
    terminal.wait_for(lambda screen: text.removeprefix("!") in screen)
    terminal.press("Enter")


def _wait_until_idle(terminal: Terminal, pattern: str) -> None:
    terminal.wait_for(lambda screen: bool(re.search(pattern, screen)) and _BUSY not in screen)


def _between_edits(prompts: list[Any]) -> Iterator[Any]:
    """The prompts to send, with the file edits between them carried out in turn."""
    for prompt in prompts:
        if isinstance(prompt, dict) and "files" in prompt:
            write_files(ROOT, prompt["files"])
        else:
            yield prompt


def _with_uuid(argument: str) -> str:
    """Replace `{uuid:TEXT}` with the uuid of the last logged reply that holds TEXT."""
    match = re.fullmatch(r"\{uuid:(.+)\}", argument)
    if not match:
        return argument
    logs = HOME.glob(".claude/projects/*/*.jsonl")
    lines = (line for log in logs for line in log.read_bytes().splitlines())
    records = (json.loads(line) for line in lines if match[1].encode() in line)
    return str([record["uuid"] for record in records if record["type"] == "assistant"][-1])
