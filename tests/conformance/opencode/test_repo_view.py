"""The repo view, against the first requests that opencode 2 sent from the same files."""

import html
import json
import re
import shutil

import pytest

from ctxscope.agents.opencode.planning import servers
from ctxscope.model.servers import ServerConfig, ServerOffer
from tests.conformance.opencode.recorded import SCENARIOS, history, system_text, texts
from tests.conformance.rig.sandbox import ROOT
from tests.conformance.rig.scenario import write_files
from tests.support.running import run

OF_GENERATION_2 = [name for name in SCENARIOS if name.endswith("-2")]
SKILL = re.compile(r"\n  <skill>\n    <id>(?!opencode<|report<).*?</skill>", re.DOTALL)


def ask(recording, folder, command, *arguments):
    """Runs a command on the view of a scenario's first run."""
    scenario = recording.scenario
    first, repo = scenario["runs"][0], folder / "code/repo"
    write_files(folder, scenario["files"])
    shutil.copytree(recording.folder / "code/repo/.git", repo / ".git")
    return run(
        *(command, folder / first.get("cwd", repo), "--agent", "opencode"),
        *("--prompt", first["prompts"][0], "--model", scenario.get("model", "mock-model")),
        *arguments,
        env={"HOME": str(folder / "home")},
    )


def planned(recording, folder, *arguments):
    """The view's request, with its paths as the sandbox had them."""
    ran = ask(recording, folder, "cat", "--format", "request", *arguments)
    return json.loads(ran.out.replace(str(folder), str(ROOT)))


@pytest.mark.parametrize("name", OF_GENERATION_2)
def test_view_equals_the_first_request_less_the_vendors_text(record, name, tmp_path):
    recording = record(SCENARIOS[name])
    real, ours = next(iter(recording.requests.values())), planned(recording, tmp_path)
    theirs = system_text(real)
    files = theirs[theirs.index("\n\nInstructions from: ") : theirs.index("\n\nToday's date: ")]
    assert system_text(ours) == "".join(SKILL.findall(theirs)) + files
    assert history(ours) == history(real)


@pytest.mark.parametrize(("number", "file"), [(1, "src/deep/a.py"), (3, "other/b.py")])
def test_read_brings_the_same_text_and_nested_files(record, tmp_path, number, file):
    recording = record(SCENARIOS["discovery-2"])
    *_, result, nested = list(recording.requests.values())[number]["messages"]
    ours = planned(recording, tmp_path, "--read", file)["messages"]
    # The server may have come up meanwhile, which the client announces after the files.
    expected = [result["content"], nested["content"].partition("\n<system-update>")[0]]
    assert [message["content"] for message in ours[-2:]] == expected


def test_a_server_is_listed_as_the_client_lists_it(record):
    *_, last = record(SCENARIOS["discovery-2"]).requests.values()
    sent = html.unescape("".join(texts(last["messages"]))) + system_text(last)
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    tools = [
        {"name": name, "description": f"MARK<mcp-{name}> " + "d" * size, "inputSchema": schema}
        for name, size in (("small", 10), ("large", 9_000))
    ]
    offer = ServerOffer("MARK<mcp-instructions> " + "i" * 9_000, tools)
    listed = servers.segments(ServerConfig("shop", "opencode.jsonc"), offer).at_start
    assert [segment.text in sent for segment in listed] == [True, True, True]


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("basic-2", "mock-model"),
        ("compaction-2", "claude-sonnet-4-5"),
        ("compaction-2", "claude-opus-4-7"),
    ],
)
def test_view_is_within_3_percent_of_a_first_request(record, name, model, tmp_path):
    recording = record(SCENARIOS[name])
    real = run("show", next(iter(recording.requests)), "--model", model, "--json").json
    view = ask(recording, tmp_path, "show", "--model", model, "--json").json
    assert view["total"] == pytest.approx(real["total"], rel=0.03)
