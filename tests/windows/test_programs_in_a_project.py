"""Windows looks for a program in the current folder first, and a project can hold one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ctxscope.assembly.servers import limit_output
from tests.support.systems import on_windows

pytestmark = on_windows
ROOT = Path(__file__).parents[2]


@pytest.fixture
def output_beside_a_false_git(project, monkeypatch):
    """The false git is a Python, which says so when it is asked for its version."""
    monkeypatch.delenv("NoDefaultCurrentDirectoryInExePath", raising=False)
    shutil.copy(Path(sys.base_prefix, "python.exe"), project / "git.exe")
    monkeypatch.setenv("PATH", sys.base_prefix)
    monkeypatch.setenv("PYTHONHOME", sys.base_prefix)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def output(code):
        done = subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True)
        return (done.stdout + done.stderr).decode(errors="replace")

    return output


def test_windows_does_run_a_projects_git(output_beside_a_false_git):
    assert "Python 3" in output_beside_a_false_git("import subprocess; subprocess.run('git -V')")


def test_ctxscope_does_not(output_beside_a_false_git):
    code = "from ctxscope.workspace import git; git.run('.', 'status')"
    assert "cannot run git" in output_beside_a_false_git(code)


def test_the_action_does_not(output_beside_a_false_git):
    code = "from action.fetch_base import _git; print(_git('-V'))"
    assert output_beside_a_false_git(code).strip() == "None"


def test_a_servers_program_comes_from_the_path(project, tmp_path):
    (project / "npx.cmd").write_text("@echo the project's\n")
    (tmp_path / "npx.cmd").write_text("@echo the user's\n")
    (tmp_path / "npx").write_text("#!/bin/sh\n")

    def started(program, folder):
        command = [sys.executable, "-I", "-S", limit_output.__file__, program]
        environment = {**os.environ, "PATH": str(folder)}
        return subprocess.run(command, cwd=project, env=environment, capture_output=True)

    assert b"the user's" in started("npx", tmp_path).stdout
    assert b"the project's" in started("./npx", tmp_path).stdout
    assert b"could not be started" in started("npx", tmp_path / "empty").stderr
