"""Times `ctxscope check` with a `worst-path` budget: `python bench/worst_path.py`.

The repositories are generated, with 200 path rules each. Every run is a new process with an empty
count cache, and the median is printed.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import Timing, expect, medians, new_home

SIZES = (10_000, 100_000)
RULES = 200
RUNS = 3
PACKAGES = 50
FILES_IN_A_FOLDER = 20
SUFFIXES = ("py", "ts", "tsx", "sql", "go", "md", "json")
CONFIG = '[[budget]]\nmeasure = "worst-path"\nmax = "1M"\n'


def glob_of(rule: int) -> str:
    """Anchored and floating globs, by folder, by suffix and by name."""
    package = rule // 5 % PACKAGES
    suffix = SUFFIXES[rule % len(SUFFIXES)]
    return (
        f"packages/p{package}/**",
        f"packages/p{package}/**/*.{suffix}",
        f"**/m{rule // 5}/**/*.{{ts,tsx}}",
        f"**/f{rule}*.{suffix}",
        f"packages/*/src/m{rule // 5}/*",
    )[rule % 5]


def generate(root: Path, size: int) -> None:
    texts = {"CLAUDE.md": "# Project\n\nRun the tests first.\n", "ctxscope.toml": CONFIG}
    for rule in range(RULES):
        body = f"Keep to convention {rule} in these files. " * (5 + rule % 20)
        texts[f".claude/rules/r{rule}.md"] = f'---\npaths: ["{glob_of(rule)}"]\n---\n{body}\n'
    for file in range(size - len(texts)):
        module, package = divmod(file // FILES_IN_A_FOLDER, PACKAGES)
        texts[f"packages/p{package}/src/m{module}/f{file}.{SUFFIXES[file % len(SUFFIXES)]}"] = ""
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid")
    for command in (("init",), ("add", "."), ("commit", "-m", "Generate")):
        git = ["git", *identity, "-c", "gc.auto=0", *command]
        subprocess.run(git, cwd=root, check=True, capture_output=True)


def check(python: str | Path, root: Path, *flags: str) -> Timing:
    with new_home() as home:
        timing = home.run(python, "-m", "ctxscope", "check", "--json", *flags, cwd=root)
    expect("the worst path has tokens", tokens_of(timing) > 0, True)
    return timing


def tokens_of(timing: Timing) -> int:
    return int(json.loads(timing.output)["budgets"][0]["actual"])


def main() -> None:
    times = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            generate(Path(folder), size)
            trial = partial(check, sys.executable, Path(folder))
            plain, with_base = medians(RUNS, trial, partial(trial, "--base", "HEAD"))
        times.append(plain.seconds)
        print(
            f"{size:>7,} files, {RULES} rules: {plain.seconds:.2f} s, "
            f"{with_base.seconds:.2f} s with --base (worst path {tokens_of(plain):,} tokens)"
        )
    print(f"{SIZES[-1] // SIZES[0]} times the files take {times[-1] / times[0]:.1f} times as long")


if __name__ == "__main__":
    main()
