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


def tokens_of(parts, *ids):
    return sum(part["tokens"] for part in parts if part["id"].partition("#")[0].startswith(ids))


@pytest.mark.parametrize("name", ["chat", "messages", "updates", "responses", "tree"])
def test_the_vendors_text_is_sized_within_5_percent(record, name, home, tmp_path):
    recording = record(SCENARIOS[name])
    real = run("show", f"{sessions_of(recording, home)[0].ref}@1", "--json").json["parts"]
    view = ask(recording, tmp_path, "show", "--json").json["parts"]
    # The wrappers of files hold their paths, which differ.
    ours, theirs = (
        tokens_of(parts, "tool:", "system") - tokens_of(parts, "system:around-files")
        for parts in (view, real)
    )
    assert ours == pytest.approx(theirs, rel=0.05)


def test_servers_are_sized_as_the_client_declares_them(record, home, tmp_path):
    recording = record(SCENARIOS["servers"])
    real = run("show", f"{sessions_of(recording, home)[0].ref}@1", "--json").json["parts"]
    listed = ask(recording, tmp_path, "mcp", "--run", "--json").json["servers"]
    sizes = {server["name"]: server["startup"] for server in listed}
    # The client adds a line about scripts to each tool, and marks a server that is connecting.
    assert sizes["near-by"] == pytest.approx(tokens_of(real, "tool:mcp__near_by"), rel=0.15)
    for name in ("far", "scripted"):
        assert 0 < sizes[name] <= tokens_of(real, f"mcp:{name}")
