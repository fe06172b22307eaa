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


def planned(recording, folder, *arguments):
    """The view's request, with its paths as the sandbox had them."""
    scenario = recording.scenario
    first, repo = scenario["runs"][0], folder / "code/repo"
    settings = {"home/.gemini/settings.json": {"json": scenario.get("settings", {})}}
    write_files(folder, settings | scenario["files"])
    shutil.copytree(recording.folder / "code/repo/.git", repo / ".git")
    ran = run(
        *("cat", folder / first.get("cwd", repo), "--agent", "gemini-cli", "--format", "request"),
        *("--prompt", first["prompts"][0], *arguments),
        env={"GEMINI_CLI_HOME": str(folder / "home")},
    )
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
    assert USERS_OWN.findall(system_text(ours)) == USERS_OWN.findall(system_text(real))


def test_read_brings_the_same_nested_context(record, tmp_path):
    recording = record(SCENARIOS["basic"])
    real = list(recording.requests.values())[1]
    ours = planned(recording, tmp_path, "--read", "sub/a.txt")
    (theirs,), (mine,) = (request["contents"][-1]["parts"] for request in (real, ours))
    assert mine["functionResponse"]["response"] == theirs["functionResponse"]["response"]
