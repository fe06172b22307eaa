"""This module generates a repository with a long history, and times `history` and `check` on it."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from timing import Timing, expect, new_home

COMMITS = 5_000
TOUCHING = 200
_FILES = 2_000
_CONFIG = '[[budget]]\nmeasure = "startup"\nmax = "1M"\n'
_INSTRUCTIONS = ("CLAUDE.md", "docs/style.md", ".claude/rules/tests.md")


def _commits() -> Iterator[dict[str, str]]:
    texts = dict.fromkeys(_INSTRUCTIONS, "# Notes\n") | {"CLAUDE.md": "@docs/style.md\n"}
    sources = [f"src/m{file // 20}/f{file}.py" for file in range(_FILES)]
    yield {**texts, "ctxscope.toml": _CONFIG, **dict.fromkeys(sources, "")}
    for number in range(1, COMMITS):
        if number % (COMMITS // TOUCHING):
            yield {sources[number % _FILES]: f"VERSION = {number}\n"}
        else:
            name = _INSTRUCTIONS[number % len(_INSTRUCTIONS)]
            texts[name] += f"\nKeep to convention {number} in every file that you change.\n" * 5
            yield {name: texts[name]}


def generate(root: Path) -> None:
    stream = []
    for number, files in enumerate(_commits()):
        who = f"Bench <bench@example.invalid> {1_700_000_000 + number * 3600} +0000"
        stream.append(f"commit refs/heads/main\ncommitter {who}\ndata 6\nChange\n")
        stream += (f"M 644 inline {n}\ndata {len(text)}\n{text}\n" for n, text in files.items())
    for command in (("init", "-b", "main"), ("fast-import",), ("reset", "--hard")):
        given = "".join(stream).encode() if command == ("fast-import",) else b""
        subprocess.run(["git", *command], cwd=root, input=given, check=True, capture_output=True)


def run(python: Path, root: Path, command: str) -> Timing:
    with new_home() as home:
        timing = home.run(python, "-m", "ctxscope", command, "--json", cwd=root)
    if command == "history":
        expect("the commits found", len(json.loads(timing.output)["revisions"]), TOUCHING)
    return timing
