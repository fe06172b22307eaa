"""The repo view, against what the real client sent from the same files."""

import json
import re
import shutil

import pytest

from tests.conformance.copilot.recorded import SCENARIOS, sent_turns
from tests.conformance.rig.sandbox import ROOT
from tests.conformance.rig.scenario import write_files
from tests.support.running import run

STARTS = [("basic", 0), ("discovery", 0), ("discovery", 1), ("imports", 0)]
USERS_SKILL = re.compile(r"<skill>\n.*\n.*\n  <location>(?:project|user)</location>\n</skill>\n")
TABLE_HEAD = re.compile(r"^Here is a list of instruction files.*?-- \|\n", re.DOTALL | re.MULTILINE)


def ask(recording, session, folder, command, *arguments):
    """Runs a command on the view of the files with which a session started."""
    write_files(folder, recording.scenario["files"])
    shutil.copytree(recording.folder / "code/repo/.git", folder / "code/repo/.git")
    start = folder / recording.scenario["runs"][session].get("cwd", "code/repo")
    env = {"HOME": str(folder / "home")}
    return run(command, start, "--agent", "copilot", *arguments, env=env)


def planned(recording, session, folder, *arguments):
    """The view's request, with its paths as the sandbox had them."""
    ran = ask(recording, session, folder, "cat", "--format", "request", *arguments)
    return json.loads(ran.out.replace(str(folder), str(ROOT)))


def bodies_of(recording, session):
    turns = sent_turns(recording)
    log = [sent.log for sent in turns if sent.turn == 1][session]
    return [sent.body for sent in turns if sent.log is log]


@pytest.mark.parametrize(("name", "session"), STARTS)
def test_view_equals_the_system_prompt_less_the_vendors_text(record, name, session, tmp_path):
    recording = record(SCENARIOS[name])
    real = bodies_of(recording, session)[0]["messages"][0]["content"]
    ours = planned(recording, session, tmp_path)["messages"][0]["content"]
    assert USERS_SKILL.findall(ours) == USERS_SKILL.findall(real)
    instructions = real[real.index("<custom_instruction>") : real.index("<system_notifications>\n")]
    expected = TABLE_HEAD.sub("", instructions)
    assert ours[ours.index("<custom_instruction>") :].rstrip("\n") == expected.rstrip("\n")


@pytest.mark.parametrize(("name", "session"), STARTS[1:])
def test_reads_bring_the_same_instructions(record, name, session, tmp_path):
    recording = record(SCENARIOS[name])
    real = bodies_of(recording, session)[-1]["messages"]
    calls = (call["function"] for message in real for call in message.get("tool_calls", []))
    files = [json.loads(call["arguments"])["path"] for call in calls if call["name"] == "view"]
    reads = [f"--read={file.replace(str(ROOT), str(tmp_path))}" for file in files]
    ours = planned(recording, session, tmp_path, *reads)["messages"]
    brought = [message["content"] for message in ours if message["role"] == "user"]
    assert brought == [message["content"] for message in real[2:] if message["role"] == "user"]
    assert len(brought) > 1


def test_view_has_the_same_custom_agents_and_servers(record, tmp_path):
    recording = record(SCENARIOS["imports"])
    tools = {t["function"]["name"]: t["function"] for t in bodies_of(recording, 0)[0]["tools"]}
    (task,) = planned(recording, 0, tmp_path / "a")["tools"]
    assert tools["task"]["description"].endswith(f":\n{task['function']['description']}")
    servers = ask(recording, 0, tmp_path / "b", "mcp", "--json").json["servers"]
    started = {name.removesuffix("-small") for name in tools if name.endswith("-small")}
    assert {server["name"] for server in servers} == started == {"root", "user"}


def test_view_is_within_3_percent_of_an_interactive_first_request(record, tmp_path):
    recording = record(SCENARIOS["interactive"])
    real = run("show", next(iter(recording.requests)), "--json").json
    view = ask(recording, 0, tmp_path, "show", "--model", real["model"], "--json").json
    assert view["total"] == pytest.approx(real["total"], rel=0.03)
