"""What ctxscope reads from Codex's rollouts and files, against what the real client sent."""

import json
import re
from pathlib import Path

import pytest

from tests.conformance.claude_code.logs import document_of, for_each, request_of, turns_in, turns_of
from tests.conformance.rig.sandbox import ROOT
from tests.conformance.rig.scenario import write_files
from tests.support.repositories import committed, git
from tests.support.running import run

SCENARIOS = sorted((Path(__file__).parent / "scenarios").glob("*.json"))
UNSEEN_BY_THE_MODEL = ("id", "internal_chat_message_metadata_passthrough")


def named(*starts):
    return for_each([path for path in SCENARIOS if path.stem.startswith(starts)])


def rollouts(recording):
    return sorted(recording.folder.glob("home/.codex/sessions/**/rollout-*"))


def view(body):
    """The classic shape's base prompt is stored longer than it is sent, so it is left out."""
    items = body["input"][body["input"][0]["type"] != "additional_tools" :]
    visible = [{k: v for k, v in item.items() if k not in UNSEEN_BY_THE_MODEL} for item in items]
    return json.dumps(visible, sort_keys=True)


def texts(body):
    for item in body["input"]:
        content = (
            item.get("content")
            or item.get("output")
            or item.get("arguments")
            or item.get("input")
            or []
        )
        if isinstance(content, str):
            yield content
        elif isinstance(content, list):
            yield from (part["text"] for part in content if "text" in part)


@for_each(SCENARIOS)
def test_each_request_is_one_turn_rebuilt_exactly(record, scenario):
    recording = record(scenario)
    rebuilt = [view(request_of(ref)) for ref in turns_in(rollouts(recording))]
    assert sorted(rebuilt) == sorted(map(view, recording.requests.values()))


@for_each(SCENARIOS)
def test_parts_add_up_and_hold_every_text_in_order(record, scenario):
    for ref in turns_in(rollouts(record(scenario))):
        document = document_of(ref)
        assert sum(p["tokens"] for p in document["parts"]) == max(
            document["total"], document["counted"]
        )
        whole, position = "".join(part["text"] for part in document["parts"]), 0
        for text in texts(request_of(ref)):
            position = whole.index(text, position) + len(text)


@named("basic")
def test_shell_read_and_instructions_are_credited_to_their_files(record, scenario):
    parts = document_of(turns_in(rollouts(record(scenario)))[2])["parts"]
    assert [part["path"] for part in parts if part["kind"] == "files"] == ["sub/a.txt", "big.txt"]
    instructions = [(p["origin"], p["text"]) for p in parts if p["kind"] == "instructions"]
    assert instructions == [("user", "GLOBAL-RULE"), ("repo", "ROOT-RULE")]


@named("compact")
def test_forecast_has_the_fate_of_every_prompt_and_instruction_file(record, scenario):
    logs = rollouts(record(scenario))
    compacted = [(log, turn) for log in logs for turn in turns_of(log) if turn["compacted"]]
    assert compacted
    for log, turn in compacted:
        before = {p["id"]: p["text"] for p in document_of(f"{log}@{turn['parent']}")["parts"]}
        after = [part["text"] for part in document_of(f"{log}@{turn['turn']}")["parts"]]
        for part in run("compaction", f"{log}@{turn['parent']}", "--json").json["parts"]:
            if part["kind"] == "instructions" or part["label"].startswith("You: "):
                assert (before[part["id"]] in after) == (part["fate"] in ("kept", "reloaded")), part


@pytest.fixture
def views(record, scenario, tmp_path, monkeypatch):
    """For each new session: the real first request, and the repo view of the same files."""
    recording = record(scenario)
    script = json.loads(json.dumps(recording.scenario).replace(str(ROOT), str(tmp_path)))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write_files(tmp_path, script["files"])
    git(tmp_path / "code/repo", "init")
    pairs = []
    for each, sent in zip(script["runs"], recording.requests.values(), strict=True):
        config = "\n".join(each.get("args", [])[1::2])
        write_files(tmp_path, each.get("files", {}) | {"home/.codex/config.toml": config})
        shown = run("show", tmp_path / each["cwd"], "--agent", "codex", "--json", "--text").json
        pairs.append((list(texts(sent)), shown["parts"]))
    return pairs


@named("discovery")
def test_repo_view_joins_the_same_instructions(views, tmp_path):
    for sent, parts in views:
        ours = "".join(p["text"] for p in parts if p["id"].startswith(("instructions", "file:")))
        theirs = "".join(text for text in sent if text.startswith("# AGENTS.md"))
        assert ours.replace(str(tmp_path), str(ROOT)) == theirs


@named("skills")
def test_repo_view_lists_the_same_skills_at_nearly_the_same_length(views):
    for sent, parts in views:
        listing = next(text for text in sent if text.startswith("<skills_instructions>"))
        system = re.search(r"`(r\d+)` = `.*/\.system`", listing)[1]
        theirs = [
            line
            for line in listing.splitlines()
            if "(file: " in line and f"(file: {system}/" not in line
        ]
        ours = [part["text"].rstrip("\n") for part in parts if part["id"].startswith("skill:")]
        assert [(line[:20], line[-20:]) for line in ours] == [
            (line[:20], line[-20:]) for line in theirs
        ]
        assert sum(map(len, ours)) == pytest.approx(sum(map(len, theirs)), rel=0.02)


@named("models")
def test_repo_view_has_each_models_window_and_is_within_3_percent_of_its_size(
    record, scenario, tmp_path
):
    recording = record(scenario)
    repo = committed(tmp_path / "repo", {})
    windows = {
        (d := document_of(f"{log}@1"))["model"]: (d["window"], d["threshold"])
        for log in rollouts(recording)
    }
    for number, (file, body) in enumerate(recording.requests.items()):
        model = ("--model", body["model"]) if number else ()
        view = run("show", repo, "--agent", "codex", "--prompt", "hi", *model, "--json").json
        assert (view["model"], view["client_version"]) == (
            body["model"],
            recorded_version(recording),
        )
        assert (view["window"], view["threshold"]) == windows[body["model"]]
        assert view["total"] == pytest.approx(document_of(file)["total"], rel=0.03), body["model"]


@named("compact-threshold")
def test_the_client_compacts_at_the_predicted_threshold(record, scenario):
    # In the first two sessions, a call's pending output brings the size to either side of it.
    under, over, *_ = sorted(
        rollouts(record(scenario)), key=lambda log: turns_of(log)[0]["reported"]
    )
    assert [turns_of(log)[1]["compacted"] for log in (under, over)] == [False, True]
    for log in (under, over):
        before = document_of(f"{log}@1")
        assert 0 < before["threshold"] - before["reported"] < 2_500
        assert not any("threshold" in warning for warning in before["warnings"])


@named("basic-default", "compact-remote", "subagent")
def test_the_previous_clients_requests_are_still_rebuilt(record_previous, scenario):
    test_each_request_is_one_turn_rebuilt_exactly(record_previous, scenario)


def recorded_version(recording):
    return document_of(rollouts(recording)[0])["client_version"]


def test_a_prompt_that_a_compaction_cuts_in_two_is_listed_once_and_is_partly_there(record):
    (log,) = record(
        Path(__file__).with_name("scenarios") / "compact-budget-local.json"
    ).folder.glob("**/rollout-*.jsonl")
    states = [prompt["state"] for prompt in run("prompts", log, "--json").json["prompts"]]
    assert states == ["gone", "gone", "gone", "partly", "present", "present"]
