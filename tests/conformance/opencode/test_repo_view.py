"""The repo view, against the first requests that opencode 2 sent from the same files."""

import json
import re
import shutil

import pytest

from tests.conformance.opencode.recorded import SCENARIOS, history, system_text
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


def test_read_brings_the_same_text_and_nested_files(record, tmp_path):
    recording = record(SCENARIOS["discovery-2"])
    *_, result, nested = list(recording.requests.values())[1]["messages"]
    ours = planned(recording, tmp_path, "--read", "src/deep/a.py")["messages"]
    # The server may have come up meanwhile, which the client announces after the files.
    expected = [result["content"], nested["content"].partition("\n<system-update>")[0]]
    assert [message["content"] for message in ours[-2:]] == expected


@pytest.mark.parametrize("name", ["basic-2", "compaction-2"])
def test_view_is_within_3_percent_of_a_first_request(record, name, tmp_path):
    recording = record(SCENARIOS[name])
    real = run("show", next(iter(recording.requests)), "--json").json
    view = ask(recording, tmp_path, "show", "--json").json
    assert view["total"] == pytest.approx(real["total"], rel=0.03)
