"""Checks that an installed ctxscope works: check_install.py EXPECTED_BASIS."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def ask(*arguments: str, text: str = "") -> Any:
    command = [str(Path(sys.executable).with_name("ctxscope")), *arguments, "--json"]
    return json.loads(subprocess.check_output(command, input=text.encode()))


def check(what: str, tokens: int, basis: str, expected: str) -> None:
    print(f"{what}: {tokens} tokens, {basis}")
    if tokens <= 0 or basis != expected:
        sys.exit(f"{what}: expected some tokens, {expected}")


def main(claude_basis: str) -> None:
    part = next(p for p in ask("show", "demo")["parts"] if p["kind"] == "instructions")
    check(f"the demo's {part['label']}", part["tokens"], part["basis"], claude_basis)
    # OpenAI's vocabulary ships in the package, so it is exact on every Python.
    for model, expected in (("claude-sonnet-4-5", claude_basis), ("gpt-5", "counted")):
        count = ask("tokens", "--model", model, text="Je fiabilise la prod")
        check(f"a sentence on {model}", count["total"], count["basis"], expected)


if __name__ == "__main__":
    main(sys.argv[1])
