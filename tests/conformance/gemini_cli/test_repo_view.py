"""The repo view, against the first request that the real client sent from the same files."""

import json
import re
import shutil

import pytest

from tests.conformance.gemini_cli.recorded import SCENARIOS
from tests.conformance.rig.sandbox import ROOT
from tests.conformance.rig.scenario import write_files
from tests.support.running import run

USERS_OWN = re.compile(
    r"  <skill>\n[^\n]*\n[^\n]*\n    <location>/mnt/(?:home|code)/.*?</skill>\n"
    r"|--- Context from: .*?--- End of Context from: [^\n]*",
    re.DOTALL,
)


def ask(recording, folder, command, *arguments):
    """Runs a command on the view of a scenario's first run."""
    scenario = recording.scenario
    first, repo = scenario["runs"][0], folder / "code/repo"
    settings = {"home/.gemini/settings.json": {"json": scenario.get("settings", {})}}
    write_files(folder, settings | scenario["files"])
    shutil.copytree(recording.folder / "code/repo/.git", repo / ".git")
    return run(
        *(command, folder / first.get("cwd", repo), "--agent", "gemini-cli"),
        *("--prompt", first["prompts"][0], *arguments),
        env={"GEMINI_CLI_HOME": str(folder / "home")},
    )


def planned(recording, folder, *arguments):
    """The view's request, with its paths as the sandbox had them."""
    ran = ask(recording, folder, "cat", "--format", "request", *arguments)
    return json.loads(ran.out.replace(str(folder), str(ROOT)))


def system_text(request):
    parts = request.get("systemInstruction", {}).get("parts", [])
    return "".join(part["text"] for part in parts)


@pytest.mark.parametrize("name", SCENARIOS)
def test_view_equals_the_first_request_less_the_vendors_text(record, name, tmp_path):
    recording = record(SCENARIOS[name])
    real, ours = next(iter(recording.requests.values())), planned(recording, tmp_path)
    ((context, prompt),) = (content["parts"] for content in real["contents"])
    from_the_tree = context["text"][context["text"].index(f"\n\n{ROOT}/") + 2 :]
    expected = [{"text": f"<session_context>\n{from_the_tree}"}, prompt]
    assert ours["contents"] == [{"role": "user", "parts": expected}]
    # The skills of one folder come in the order that the file system lists them.
    assert sorted(USERS_OWN.findall(system_text(ours))) == sorted(
        USERS_OWN.findall(system_text(real))
    )


def test_read_brings_the_same_nested_context(record, tmp_path):
    recording = record(SCENARIOS["basic"])
    real = list(recording.requests.values())[1]
    ours = planned(recording, tmp_path, "--read", "sub/a.txt")
    (theirs,), (mine,) = (request["contents"][-1]["parts"] for request in (real, ours))
    assert mine["functionResponse"]["response"] == theirs["functionResponse"]["response"]


@pytest.mark.parametrize("name", ["basic", "collapsing"])
def test_view_is_within_3_percent_of_a_first_request_with_every_tool_on(record, name, tmp_path):
    recording = record(SCENARIOS[name])
    model = ("--model", recording.scenario["model"])
    real = run("show", next(iter(recording.requests)), *model, "--json").json
    view = ask(recording, tmp_path, "show", *model, "--json").json
    assert view["total"] == pytest.approx(real["total"], rel=0.03)
