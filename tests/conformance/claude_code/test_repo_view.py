"""The repo view of a scenario's files is what the client sent from them."""

import json
import re

import pytest

from tests.conformance.claude_code.logs import for_each, logs_of, named, without_ledger
from tests.conformance.rig import sandbox
from tests.conformance.rig.scenario import write_files
from tests.support.repositories import committed
from tests.support.running import run

SCENARIOS = named(
    "agents-md",
    "instructions",
    "links-and-folders",
    "listings",
    "loading-edges",
    "markup",
    "nested-size",
    "patterns",
    "rules-globs",
    "skills-budget",
)
FLAGS_OF_THE_CLIENT_ALONE = {"--add-dir", "--settings"}
FIELDS = ("id", "label", "kind", "role", "text")


def moved(text, root):
    """With the sandbox's folder replaced, also where the client names a folder after it."""
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(root))
    return text.replace(f"{sandbox.ROOT}/", f"{root}/").replace("/-mnt-", f"/{slug}-")


def conversations(recording, root, monkeypatch):
    """Each log with its directory, while `root` holds the files as they were at the time."""
    scenario = json.loads(moved(json.dumps(recording.scenario), root))
    logs = [moved(log.read_text(), root) for log in without_ledger(recording, root / "copies")]
    logs.sort(key=lambda log: re.search(r'"timestamp":"(.+?)"', log)[1])
    write_files(root, scenario["files"])
    committed(root / "code/repo", {})
    for each in scenario["runs"]:
        write_files(root, each.get("files", {}))
        own = [logs.pop(0) for prompt in each["prompts"] if prompt != "/clear"]
        with monkeypatch.context() as patch:
            for name, value in {"HOME": str(root / "home"), **each.get("env", {})}.items():
                patch.setenv(name, value)
            if not FLAGS_OF_THE_CLIENT_ALONE & set(each.get("args", [])):
                yield from ((log, root / each.get("cwd", "code/repo")) for log in own)
    assert not logs


def shown(*arguments):
    result = run("show", *arguments, "--json", "--text")
    assert result.code == 0, result.err
    return result.json


def view_like(logged, directory):
    calls = (json.loads(part["text"]) for part in logged["parts"] if part["id"].startswith("call:"))
    reads = [word for call in calls for word in ("--read", call["file_path"])]
    return shown(directory, "--model", logged["model"], *reads)


def assert_same(view, logged):
    """Every part that a project or its user wrote, with its framing, and in order."""
    # In a log, the first heading is one part with the vendor's preamble.
    sized = {"instructions", *(part["id"] for part in view["parts"] if not part["text"])}

    def written(document):
        return [
            {field: part[field] for field in FIELDS}
            for part in document["parts"]
            if part["id"] not in sized
            and part["id"].startswith(("file:", "instructions", "skill:", "subagent:"))
        ]

    assert written(view) == written(logged)
    for kind in ("instructions", "rules"):
        expected = pytest.approx(logged["kinds"].get(kind, 0), rel=0.02)
        assert view["kinds"].get(kind, 0) == expected


@for_each(SCENARIOS)
def test_the_view_loads_and_injects_what_the_client_does(record, scenario, tmp_path, monkeypatch):
    compared = 0
    for log, directory in conversations(record(scenario), tmp_path, monkeypatch):
        compared += 1
        (copy := tmp_path / f"{compared}.jsonl").write_text(log)
        logged = shown(copy)
        assert_same(view_like(logged, directory), logged)
    assert compared


@for_each(named("models"))
def test_the_vendors_parts_have_the_clients_order_and_size(record, scenario, tmp_path):
    def outline(document):
        parts = (part for part in document["parts"] if part["kind"] != "unseen")
        return [(re.sub(r"(message|reminder):.*", r"\1", p["id"]), p["role"]) for p in parts]

    repo = committed(tmp_path / "repo", {})
    for log in logs_of(record(scenario)):
        logged = shown(f"{log}@1")
        view = shown(repo, "--model", logged["model"], "--prompt", "hi", "--project-only")
        assert outline(view) == outline(logged), logged["model"]
        assert view["counted"] == pytest.approx(logged["counted"], rel=0.02), logged["model"]


@for_each(named("basic"))
def test_the_view_has_the_clients_default_model_and_version(record, scenario, tmp_path):
    logged = shown(f"{logs_of(record(scenario))[0]}@1")
    view = shown(committed(tmp_path / "repo", {}), "--project-only")
    assert (view["model"], view["client_version"]) == (logged["model"], logged["client_version"])


@for_each(named("servers-and-plugins"))
def test_servers_and_plugins_cost_what_the_client_sends(record, scenario, tmp_path, monkeypatch):
    runs = conversations(record(scenario), tmp_path, monkeypatch)
    next(runs)  # The first run only installs the plugin.
    for number, (log, directory) in enumerate(runs):
        (copy := tmp_path / f"{number}.jsonl").write_text(log)
        logged = shown(f"{copy}@1")
        assert_same(view_like(logged, directory), logged)
        servers = run("mcp", directory, "--run", "--json", "--model", logged["model"]).json
        sent = [part for part in logged["parts"] if re.search("tiny|kit.db", part["id"])]
        assert len(servers["servers"]) == 2
        assert sum(server["startup"] for server in servers["servers"]) == pytest.approx(
            sum(part["tokens"] for part in sent), rel=0.05
        )
