"""The database is the user's: it holds credentials, and the client may be writing to it."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from ctxscope.agents.base import LogAddress
from ctxscope.agents.opencode.agent import OPENCODE
from ctxscope.agents.opencode.log import database
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import no_progress
from tests.agents.gemini_cli import logs as gemini_logs
from tests.agents.opencode import logs
from tests.support.running import run

WRITER = """
import sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.stdin:
    connection.execute(statement).fetchall()
    print(flush=True)
"""


@contextmanager
def client(path):
    """Another process holds the database open, since locks do not work within one."""
    command = [sys.executable, "-c", WRITER, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:

        def execute(*statements):
            for statement in statements:
                print(statement, file=own.stdin, flush=True)
                assert own.stdout.readline()

        yield execute


def files(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def content(path, thread):
    return b"".join(OPENCODE.logs.content_of(LogAddress(path, thread)))


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT value FROM credential",
        "SELECT count(*) FROM credential",
        "SELECT id FROM session WHERE id IN (SELECT value FROM credential)",
        "DELETE FROM session_message",
        "ATTACH ':memory:' AS other",
        "PRAGMA wal_checkpoint",
    ],
)
def test_only_the_session_tables_can_be_read(tmp_path, statement):
    with pytest.raises(CtxscopeError, match=r"prohibited|not authorized"):
        database.read(logs.sample(tmp_path), lambda connection: connection.execute(statement))


def test_no_command_shows_or_keeps_a_secret_or_changes_the_folder(home):
    path = logs.install(home, logs.busy_second())
    before = files(path.parent)
    for command in (["cat", path], ["cost", path], ["sessions", "--all"], ["doctor"]):
        ran = run(*command)
        assert (ran.code, logs.SECRET in ran.out + ran.err) == (0, False)
    cached = [file.read_bytes() for file in (home / "cache").rglob("*") if file.is_file()]
    assert logs.SECRET.encode() not in b"".join([*cached, content(path, None)])
    assert files(path.parent) == before


def test_what_a_running_client_commits_is_read_and_its_files_are_left_alone(home):
    path = logs.install(home, logs.busy_second())
    log = OPENCODE.logs.open(path, no_progress)
    with client(path) as execute:
        execute("BEGIN", "DELETE FROM session_message WHERE seq > 6")
        assert (log.refresh(), len(log.turns)) == (False, 4)
        execute("COMMIT")
        before = files(path.parent)
        assert (log.refresh(), len(log.turns)) == (True, 2)
        assert files(path.parent) == before
        assert set(before) == {"opencode.db", "opencode.db-wal", "opencode.db-shm"}


@pytest.mark.parametrize("left", [("", "-wal", "-shm"), ("", "-wal")])
def test_what_a_killed_client_left_in_its_journal_is_read(home, tmp_path, left):
    path = logs.install(home, logs.busy_second())
    with client(path) as execute:
        execute("DELETE FROM session_message WHERE seq > 6")
        for suffix in left:
            shutil.copy(f"{path}{suffix}", tmp_path)
    before = files(tmp_path)
    assert len(OPENCODE.logs.open(tmp_path / path.name, no_progress).turns) == 2
    assert before.items() <= files(tmp_path).items()


def test_a_read_without_a_lock_is_repeated_if_the_client_wrote_meanwhile(tmp_path):
    path = logs.sample(tmp_path)
    counts = []

    def query(connection):
        counts.extend(connection.execute("SELECT count(*) FROM session_v2").fetchone())
        if len(counts) == 1:
            logs.change(path, "INSERT INTO session_v2 (id, title) VALUES ('new', zeroblob(9000))")
        return counts[-1]

    assert (database.read(path, query), counts) == (2, [1, 2])


def test_a_locked_database_is_named_and_a_live_view_waits(home):
    path = logs.install(home, logs.busy_second())
    log = OPENCODE.logs.open(path, no_progress)
    with client(path) as execute:
        execute("PRAGMA locking_mode = EXCLUSIVE", "DELETE FROM session_message WHERE seq > 6")
        assert "another program has locked it" in run("show", path).err
        assert not log.refresh()
    assert log.refresh()


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5_000]), "is damaged"),
        (lambda path: logs.change(path, "CREATE TABLE session_v3 (id)"), "may be newer"),
        (lambda path: logs.change(path, "ALTER TABLE session_v2 DROP title"), "may be newer"),
    ],
)
def test_an_unreadable_database_is_a_warning_beside_other_agents_sessions(home, spoil, reason):
    path = logs.install(home, logs.busy_second())
    gemini_logs.write(home, gemini_logs.busy())
    spoil(path)
    listed = run("sessions", "--all", "--json").json
    assert [session["agent"] for session in listed["sessions"]] == ["gemini-cli"]
    assert any(reason in warning and str(path) in warning for warning in listed["warnings"])
    for ran in (run("show", path), run("show", "ses_main")):
        assert (ran.code, reason in " ".join(ran.err.split())) == (2, True)


def test_another_programs_database_is_not_taken_for_a_log(tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db")) as connection:
        connection.execute("CREATE TABLE session (id)")
    assert "is not a log that ctxscope reads" in run("show", tmp_path / "notes.db").err


def test_a_bare_database_opens_its_latest_main_session_and_says_so(tmp_path):
    later = logs.busy_first(id_="ses_later", start=logs.START + 10**6)
    child = logs.busy_second(id_="ses_child", start=logs.START + 10**7, parent_id="ses_main")
    folder = tmp_path / ("a #1 %" if sys.platform == "win32" else "a #1? %")
    path = logs.write(folder, logs.busy_second(), later, child, name="copy.sqlite")
    assert "#ses_later is the latest of 2 sessions" in run("show", path).err
    named = run("show", f"{path}#ses_main@2", "--json").json
    assert (named["total"], "latest" in str(named["warnings"])) == (5_200, False)


def test_the_clients_variables_move_the_database(home, monkeypatch):
    def listed():
        return [log.id for log in OPENCODE.logs.stored_logs()]

    folder = home / "data/opencode"
    logs.write(folder, logs.busy_second())
    logs.write(folder, logs.busy_second(id_="ses_dev"), name="opencode-dev.db")
    logs.write(folder, logs.busy_second(id_="ses_own"), name="own.db")
    assert listed() == []
    monkeypatch.setenv("XDG_DATA_HOME", str(folder.parent))
    assert listed() == ["ses_main", "ses_dev"]
    monkeypatch.setenv("OPENCODE_DB", "own.db")
    assert listed() == ["ses_own"]


def test_a_stored_bill_depends_on_a_session_and_its_subagents_alone(tmp_path):
    main, other = logs.busy_second(), logs.busy_second(id_="ses_other")
    child = logs.busy_second(id_="ses_child", parent_id="ses_main")
    grandchild = logs.busy_second(id_="ses_grandchild", parent_id="ses_child")

    def now():
        return content(logs.write(tmp_path, main, other, child, grandchild), "ses_main")

    before = now()
    other.ask("more")
    assert now() == before
    grandchild.ask("more")
    assert now() != before
