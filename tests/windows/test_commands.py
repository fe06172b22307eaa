"""Whole commands through the installed program. Under Wine they are too slow for CI."""

from tests.agents.opencode import logs as opencode_logs
from tests.support.documents import chat
from tests.support.repositories import committed, write

TEXT = "日本語 → Привет café ✓"


def test_text_that_fits_file_names_stays_one_argument(ctxscope, project):
    write(project, {"a.md": "", "b.md": ""})
    chat("Format *.md first.").write(project / "s.jsonl")
    ran = ctxscope("trace", "*.md", "s.jsonl")
    assert ran.code == 0, ran.err
    assert "*.md" in ran.out


def test_a_folder_is_not_taken_for_a_forbidden_file(ctxscope, project):
    (project / "docs").mkdir()
    assert "docs is a folder" in ctxscope("tokens", "docs").err
    chat("Hi.").write(project / "s.jsonl")
    assert "Is a directory" in ctxscope("handoff", "s.jsonl", "-o", "docs").err


def test_sessions_of_two_agents_are_found_and_priced(ctxscope, home, project):
    chat("One.", cwd=str(project)).install(home)
    session = opencode_logs.Second()
    session.ask("Two.")
    session.reply(5_000, {"type": "text", "text": "Done."})
    directory = project.as_posix().replace("'", "''")
    database = opencode_logs.install(home, session)
    opencode_logs.change(database, f"UPDATE session_v2 SET directory = '{directory}'")
    chat("Elsewhere.", cwd=str(home / "other"), session_id="other").install(home)
    found = ctxscope("sessions", "--json").json["sessions"]
    assert sorted(session["agent"] for session in found) == ["claude-code", "opencode"]
    assert ctxscope("cost", "--json").json["total"]


def test_a_project_with_crlf_files_is_planned_for_every_agent(ctxscope, project):
    files = {
        "CLAUDE.md": "@docs/style.md\r\n",
        "AGENTS.md": "Be brief.\r\n",
        "docs/style.md": f"{TEXT}\r\n",
    }
    write(project, files)
    parts = ctxscope("show", ".", "--agent", "claude-code", "--json").json["parts"]
    assert {"CLAUDE.md", "docs/style.md"} <= {part["path"] for part in parts}
    ran = ctxscope("show", ".", "--agent", "all")
    assert ran.code == 0
    assert all(agent in ran.out for agent in ("codex", "opencode", "copilot"))


def test_a_file_that_pi_passes_over_is_named_once_whatever_the_disks_case(ctxscope, project):
    write(project, {"AGENTS.md": "Be brief.", "CLAUDE.md": "Use tabs."})
    warnings = ctxscope("show", ".", "--agent", "pi").err
    assert (warnings.count("CLAUDE.md"), warnings.count("CLAUDE.MD")) == (1, 0)


def test_a_report_hides_the_users_name(ctxscope, home, project):
    log = chat(f"Read {home / 'notes.md'}.", cwd=str(project)).install(home)
    assert ctxscope("report", log, "-o", "report.html").code == 0
    assert "Neil" not in (project / "report.html").read_text("utf-8")
    assert "Neil" not in ctxscope("handoff", log).out


def test_a_budget_is_checked_against_a_commit(ctxscope, project):
    committed(project, {"CLAUDE.md": "Be brief.\r\n"})
    assert ctxscope("init").code == 0
    write(project, {"CLAUDE.md": "Be brief.\r\n" + "word " * 5000})
    ran = ctxscope("check", "--base", "main", "--json")
    assert (ran.code, [change["path"] for change in ran.json["changes"]]) == (1, ["CLAUDE.md"])
