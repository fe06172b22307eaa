"""The Action's own script, run as a runner would run it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.budgets.projects import budget, config, words
from tests.support.repositories import committed

STEPS = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())["runs"]["steps"]


def test_no_input_is_pasted_into_a_script():
    assert not [step for step in STEPS if "${{" in step.get("run", "")]


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("inputs", "code", "said"),
    [
        ({}, 1, "1 failed"),
        ({"WARN_ONLY": "true"}, 0, "1 warned"),
        ({"BASE": "main"}, 0, "no worse"),
        ({"BASE": "main --warn-only"}, 2, ""),
    ],
)
def test_the_check_step_writes_the_summary_and_gives_the_verdict(tmp_path, inputs, code, said):
    files = {"CLAUDE.md": words(99), **config(budget("startup", max=9))}
    (tmp_path / "ctxscope").mkdir()
    (tmp_path / "ctxscope" / "bin").symlink_to(Path(sys.executable).parent)
    summary = tmp_path / "summary.md"
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", STEPS[-1]["run"]],
        cwd=committed(tmp_path / "repo", files),
        env={**os.environ, **runner, "BASE": "", "CONFIG": "", "WARN_ONLY": "false", **inputs},
        capture_output=True,
    )
    assert done.returncode == code, done.stderr
    assert said in summary.read_text("utf-8")
    assert (b"file=CLAUDE.md" in done.stdout) == (code != 2)
