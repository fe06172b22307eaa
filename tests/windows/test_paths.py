"""Windows's paths and names. No test here reaches a network: the shares are only names."""

import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from ctxscope.agents.claude_code import integrations
from ctxscope.agents.opencode.log import database, inputs
from ctxscope.agents.pi.log import locations as pi_locations
from ctxscope.assembly.discovery import Project
from ctxscope.report import wording
from ctxscope.report.masking import mask
from ctxscope.workspace import git_objects
from ctxscope.workspace.backends import Disk
from ctxscope.workspace.paths import is_on_another_share
from ctxscope.workspace.tree import Tree
from tests.support.repositories import write
from tests.support.systems import on_windows

SHARE = r"\\files.invalid\team"


@pytest.fixture
def shares_looked_at(monkeypatch):
    """Collect each path on the share that the system would be asked about, and do not ask."""
    asked = []

    def watch(owner, name, answer):
        real = getattr(owner, name)

        def watched(path, *arguments, **options):
            if "files.invalid" not in str(path):
                return real(path, *arguments, **options)
            asked.append(str(path))
            return answer(path)

        monkeypatch.setattr(owner, name, watched)

    def missing(path):
        raise FileNotFoundError(2, "No such file", str(path))

    watch(os, "stat", missing)
    watch(os, "lstat", missing)
    watch(os.path, "realpath", str)
    for name in ("isfile", "isdir", "exists"):
        watch(os.path, name, lambda _: False)
    return asked


@pytest.mark.parametrize(
    ("path", "own", "profile", "is_another"),
    [
        (SHARE + r"\x", r"C:\code", "", True),
        ("//files.invalid/team/x", r"\\files.invalid\other\code", "", True),
        (r"\\?\UNC\files.invalid\team\x", r"C:\code", "", True),
        (SHARE.upper() + r"\x", SHARE + r"\code", "", False),
        (SHARE + r"\x", r"C:\code", SHARE + r"\ann", False),
        (r"\\?\D:\x", r"C:\code", "", False),
        (r"D:\x", r"C:\code", "", False),
    ],
)
def test_only_the_users_own_shares_may_be_looked_at(monkeypatch, path, own, profile, is_another):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", profile)
    assert is_on_another_share(PureWindowsPath(path), PureWindowsPath(own)) is is_another


@on_windows
def test_a_share_that_a_log_names_is_not_looked_at(project, shares_looked_at):
    assert Project(project).rank(SHARE + r"\x") is None
    assert not pi_locations.original_of(project / "s.jsonl", {"parentSession": SHARE + r"\a\b"})
    assert Project(project).rank(str(project).upper()) == 0
    assert shares_looked_at == []


@on_windows
def test_a_share_that_a_project_names_is_not_looked_at(project, shares_looked_at):
    line = {"statusLine": {"command": SHARE + r"\ctxscope.exe statusline"}}
    write(project, {".claude/settings.json": json.dumps(line)})
    assert Tree(project).read(Path(SHARE, "rules.md")) is None
    assert integrations.find(project)[1].is_set_up
    assert shares_looked_at == []


def test_a_final_dot_is_part_of_a_name(project):
    tree = Tree(write(project, {"a.md": "text"}))
    assert (tree.read(project / "a.md"), tree.read(project / "a.md.")) == ("text", None)


def test_a_links_target_loses_the_mark_that_windows_adds(monkeypatch, project):
    monkeypatch.setattr(Path, "is_symlink", lambda _: True)
    monkeypatch.setattr(Path, "readlink", lambda _: PureWindowsPath(r"\\?\C:\code\AGENTS.md"))
    assert Disk().content(project / "CLAUDE.md") == rb"C:\code\AGENTS.md"


def test_a_commit_may_hold_a_name_that_is_not_utf_8():
    assert list(git_objects._parse_tree(b"100644 caf\xe9.md\0" + bytes(20), 20)) == ["caf\udce9.md"]


def test_sqlite_takes_the_address_of_a_database_on_a_share(monkeypatch):
    class OnAShare(PureWindowsPath):
        def absolute(self):
            return self

    addresses = []
    in_memory = sqlite3.connect(":memory:")
    monkeypatch.setattr(sqlite3, "connect", lambda to, **_: addresses.append(to) or in_memory)
    database._connect(OnAShare(SHARE, "a b#.db"), "").close()
    assert addresses == ["file:////files.invalid/team/a%20b%23.db?mode=ro"]


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("file:///C:/a%20b/c.md?start=1", "C:/a b/c.md"),
        ("file://C:/a/c.md", "C:/a/c.md"),
        ("file://files.invalid/team/c.md", SHARE + r"\c.md"),
        ("file://localhost/work/c.md", "/work/c.md"),
        ("file:///work/c.md", "/work/c.md"),
        ("data:text/plain,c", ""),
    ],
)
def test_an_attached_files_address_becomes_its_path(address, path):
    assert inputs._local_path(address) == path


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (r"C:\Users\Ann O'Neil\x", r"~\x"),
        (r"'C:\Users\O'Neil' is full", "'~' is full"),
        (r"c:\\users\\zoë de la müller (work)\\x", r"~\\x"),
        ("C:/Users/Zoë de la Müller (work)/x", "~/x"),
        ("projects/C--Users-Zo--de-la-M-ller--work--source", "projects/~-source"),
    ],
)
def test_the_whole_of_a_name_is_masked(monkeypatch, text, masked):
    monkeypatch.setattr(Path, "home", lambda: PureWindowsPath(r"C:\Users\Zoë de la Müller (work)"))
    assert mask(text) == masked


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\logs\s.jsonl@3", r"C:\logs\s.jsonl@3"),
        ("a&b", '"a&b"'),
        ('say "no" now', '"say ""no"" now"'),
        ("C:\\billing api\\", '"C:\\billing api\\\\"'),
        ("don't run $(clean)", "'don''t run $(clean)'"),
        ("say “no”", "'say “no”'"),
    ],
)
def test_a_suggested_command_is_quoted_for_windows(word, quoted):
    assert wording._quote_for_windows(word) == quoted


@pytest.mark.parametrize(
    ("entry", "has_git", "fault"),
    [
        ({"command": "ctxscope statusline"}, True, None),
        ({"command": "ctxscope statusline"}, False, None),
        ({"command": "C:/bin/ctxscope.exe statusline"}, True, None),
        ({"command": r"C:\bin\ctxscope.exe statusline"}, True, "backslashes"),
        ({"command": r"C:\bin\ctxscope.exe statusline"}, False, None),
        ({"command": r"C:\bin\ctxscope.exe hook", "shell": "powershell"}, True, None),
        ({"command": r"C:\bin\ctxscope.exe", "args": ["hook"]}, True, None),
        ({"command": '"C:/my bin/ctxscope.exe" statusline'}, False, "only after `&`"),
        ({"command": '& "C:/my bin/ctxscope.exe" statusline'}, False, None),
    ],
)
def test_doctor_knows_which_shell_reads_a_line(monkeypatch, project, entry, has_git, fault):
    settings = {"statusLine": entry, "hooks": {"SessionStart": [{"hooks": [entry]}]}}
    write(project, {".claude/settings.json": json.dumps(settings)})
    with monkeypatch.context() as patch:
        patch.setattr("shutil.which", lambda name: has_git if name == "git" else "ctxscope" in name)
        patch.setattr(sys, "platform", "win32")
        (found,) = (found for found in integrations.find(project) if found.is_set_up)
    assert fault in found.fault if fault else found.fault is None


def test_processes_that_record_to_one_file_lose_no_line(project):
    code = """
import pathlib, sys
from ctxscope.recording import _Recorder
recorder = _Recorder(pathlib.Path(sys.argv[1]))
print(flush=True)
sys.stdin.read()
for _ in range(500):
    recorder._append(b"x" * 999 + b"\\n")
"""
    command = [sys.executable, "-c", code, project / "calls.jsonl"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as other:
        assert one.stdout.readline() and other.stdout.readline()
        one.stdin.close()
        other.stdin.close()
    assert (project / "calls.jsonl").read_bytes() == (b"x" * 999 + b"\n") * 1000
