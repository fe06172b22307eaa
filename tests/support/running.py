"""Runs the command line in-process, as a user would from a shell."""

import contextlib
import json
from dataclasses import dataclass

from click.testing import CliRunner

from ctxscope.cli.main import cli


@dataclass
class Ran:
    code: int
    out: str
    err: str
    raw: bytes = b""
    """This is the output with its line endings as they were."""

    @property
    def json(self):
        assert self.out, f"exit {self.code} with no output: {self.err}"
        return json.loads(self.out)

    @property
    def prose(self):
        """Return the output on one line, so that a sentence is found wherever it was wrapped."""
        return " ".join(self.out.split())


def run(*args, cwd=None, stdin="", env=None):
    with contextlib.chdir(cwd) if cwd else contextlib.nullcontext():
        result = CliRunner().invoke(
            cli, list(map(str, args)), stdin, env, catch_exceptions=False, prog_name="ctxscope"
        )
    return Ran(result.exit_code, result.stdout, result.stderr, result.stdout_bytes)
