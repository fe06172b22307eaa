"""The installed program, started as Windows starts it. Most of these hold on every system."""

import json
import os
import subprocess
from pathlib import Path

from tests.support.documents import chat
from tests.support.repositories import write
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


def test_a_closed_pipe_ends_quietly(program):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([program, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
