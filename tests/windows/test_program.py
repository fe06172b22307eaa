"""The installed program, started as Windows starts it. Most of these hold on every system."""

import json
import os
import subprocess
from pathlib import Path

from tests.agents.opencode import logs as opencode_logs
from tests.support.documents import chat
from tests.support.repositories import committed, write
from tests.support.systems import on_windows

TEXT = "日本語 → Привет café ✓"
PLUGIN_HOOKS = Path(__file__).parents[2] / "plugin/hooks/hooks.json"


def test_piped_output_is_utf_8_with_line_feeds(ctxscope, project):
    ran = ctxscope("handoff", chat(TEXT).write(project / "s.jsonl"))
    assert TEXT in ran.out
    assert b"\r" not in ran.raw


def test_text_is_taken_as_typed(ctxscope, project):
    text = "~/$USERPROFILE is %USERPROFILE%"
    chat(f"Note that {text} here.").write(project / "s.jsonl")
    assert text in json.dumps(ctxscope("trace", text, "s.jsonl", "--json").json)


def test_text_that_fits_file_names_stays_one_argument(ctxscope, project):
    write(project, {"a.md": "", "b.md": ""})
    chat("Format *.md first.").write(project / "s.jsonl")
    ran = ctxscope("trace", "*.md", "s.jsonl")
    assert (ran.code, ran.err) == (0, "")
    assert "*.md" in ran.out


@on_windows
def test_paths_may_start_at_the_home_folder(ctxscope, home):
    chat(TEXT).write(home / "s.jsonl")
    assert ctxscope("handoff", r"~\s.jsonl", "-o", "~/note.md").code == 0
    assert TEXT in (home / "note.md").read_text("utf-8")


@on_windows
def test_tokens_expands_wildcards(ctxscope, project):
    write(project, {"[id]/a.md": "one", "[id]/说明.md": "two", "[id]/c.txt": "three"})
    ran = ctxscope("tokens", r"~\billing api\[id]\*.md", "--tokenizer", "o200k", "--json")
    assert ran.json["total"] == 2


def test_tokens_reads_what_powershell_redirects(ctxscope):
    def total(content):
        return ctxscope("tokens", "--tokenizer", "o200k", "--json", stdin=content).json["total"]

    assert total(f"{TEXT}\r\n{TEXT}".encode("utf-16")) == total(f"{TEXT}\n{TEXT}".encode())


def test_a_folder_is_not_taken_for_a_forbidden_file(ctxscope, project):
    (project / "docs").mkdir()
    assert "docs is a folder" in ctxscope("tokens", "docs").err
    chat("Hi.").write(project / "s.jsonl")
    assert "Is a directory" in ctxscope("handoff", "s.jsonl", "-o", "docs").err


def test_the_plugins_hook_runs_without_a_shell(ctxscope, project):
    (hook,) = json.loads(PLUGIN_HOOKS.read_bytes())["hooks"]["SessionStart"][0]["hooks"]
    assert hook["command"] == "ctxscope"
    event = {"transcript_path": str(chat(TEXT).write(project / "s.jsonl")), "source": "compact"}
    ran = ctxscope(*hook["args"], stdin=json.dumps(event, ensure_ascii=False).encode())
    assert TEXT in ran.out
    assert b"\r" not in ran.raw


def test_the_status_line_runs_in_the_systems_own_shell(program, project):
    event = {"transcript_path": str(chat(TEXT).write(project / "s.jsonl"))}
    done = subprocess.run(
        "ctxscope statusline",
        shell=True,
        input=json.dumps(event, ensure_ascii=False).encode("utf-8-sig") + b"\r\n",
        capture_output=True,
        env={**os.environ, "PATH": str(Path(program).parent)},
    )
    assert done.stdout.decode().startswith("context 5")
    assert " · " in done.stdout.decode()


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


def test_a_closed_pipe_ends_quietly(program):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([program, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_budget_is_checked_against_a_commit(ctxscope, project):
    committed(project, {"CLAUDE.md": "Be brief.\r\n"})
    assert ctxscope("init").code == 0
    write(project, {"CLAUDE.md": "Be brief.\r\n" + "word " * 5000})
    ran = ctxscope("check", "--base", "main", "--json")
    assert (ran.code, [change["path"] for change in ran.json["changes"]]) == (1, ["CLAUDE.md"])
