import shutil
import subprocess
import sysconfig

import pytest

from tests.support.running import Ran


@pytest.fixture
def home(home, monkeypatch):
    """The home folder has a name that Windows allows, and that careless code breaks on."""
    folder = home / "Zoë O'Neil"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder


@pytest.fixture
def program():
    found = shutil.which("ctxscope", path=sysconfig.get_path("scripts"))
    if not found:
        pytest.skip("ctxscope is not installed beside this Python")
    return found


@pytest.fixture
def project(home):
    (home / "billing api").mkdir()
    return home / "billing api"


@pytest.fixture
def ctxscope(program, project):
    """Run the installed program, with no shell between, and read its output as strict UTF-8."""

    def run(*arguments, stdin=b""):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=project)
        return Ran(done.returncode, done.stdout.decode(), done.stderr.decode(), done.stdout)

    return run
