"""The repo view, against the first request that the real client sent from the same files."""

import json
import re
import shutil

import pytest

from tests.conformance.pi.record import own_files
from tests.conformance.pi.recorded import SCENARIOS, comparable, sessions_of
from tests.conformance.rig.sandbox import REPO, ROOT
from tests.conformance.rig.scenario import write_files
from tests.support.running import run

VENDORS_OWN = re.compile(
    r"\AYou are .*?</docs>\n\n|(?<=<skills>\n).*?(?=<available_skills>)|<model>.*?</model>\n\n",
    re.DOTALL,
)


def ask(recording, folder, command, *arguments):
    """Runs a command on the view of a scenario's first run."""
    write_files(folder, own_files(recording.scenario))
    shutil.copytree(recording.folder / "code/repo/.git", folder / "code/repo/.git")
    directory = folder / recording.scenario["runs"][0].get("cwd", REPO.relative_to(ROOT))
    home = {"HOME": str(folder / "home")}
    return run(command, directory, "--agent", "pi", *arguments, env=home)


def planned(recording, folder, *arguments):
    ran = ask(
        recording, folder, "cat", "--format", "request", "--prompt", "MARK<first>", *arguments
    )
    return comparable(json.loads(ran.out.replace(str(folder), str(ROOT))))


def texts_of(request):
    system = [block["text"] for block in request["system"] or []]
    return system + [message["content"] for message in request["messages"] if "content" in message]


@pytest.mark.parametrize("name", ["chat", "messages", "responses", "tree"])
def test_view_equals_the_first_request_less_the_vendors_text(record, name, tmp_path):
    recording = record(SCENARIOS[name])
    system, prompt = texts_of(comparable(next(iter(recording.requests.values()))))
    assert texts_of(planned(recording, tmp_path)) == [VENDORS_OWN.sub("", system), prompt]


def test_reads_are_cut_as_the_client_cuts_them_and_bring_nothing_else(record, tmp_path):
    recording = record(SCENARIOS["chat"])
    reads = (word for file in ("sub/a.txt", "long.txt", "wide.txt") for word in ("--read", file))
    ours, real = (
        [
            message["content"]
            for message in request["messages"][1:]
            if message["role"] != "assistant"
        ]
        for request in (
            planned(recording, tmp_path, *reads),
            comparable(list(recording.requests.values())[1]),
        )
    )
    assert ours == real


@pytest.mark.parametrize("name", ["chat", "messages", "updates", "responses", "tree"])
def test_view_is_within_a_tenth_of_the_first_request(record, name, home, tmp_path):
    recording = record(SCENARIOS[name])
    real = sessions_of(recording, home)[0].document(1).counted
    view = ask(recording, tmp_path, "show", "--prompt", "MARK<first>", "--json").json
    paths = sum(p.get("text", "").count(str(tmp_path)) for p in view["parts"])
    assert view["total"] - paths == pytest.approx(real, rel=0.1)


def test_servers_cost_what_they_did_in_the_first_request(record, home, tmp_path):
    recording = record(SCENARIOS["servers"])
    parts = sessions_of(recording, home)[0].document(1).parts
    listed = ask(recording, tmp_path, "mcp", "--run", "--yes", "--json")
    assert 0, listed
