"""Plays one scenario with opencode. This is the sandbox's first process.

A run with `"generation": 1` uses opencode 1. Any other uses opencode 2, the given client.
"""

import os
import subprocess
import sys
from pathlib import Path

from tests.conformance.rig import mock, recording, sandbox
from tests.conformance.rig.clients import PINNED, installed_file
from tests.conformance.rig.provider_api import ProviderApi
from tests.conformance.rig.sandbox import CLIENT, REPO, ROOT
from tests.conformance.rig.scenario import Json, load_scenario, write_files

SUMMARY = "## Objective\nMARK<summary>"

_MANAGED_POLICY = Path("/etc/opencode")
_PATIENCE_SECONDS = 180
_LIMIT = {"context": 200_000, "output": 8_000}
_CONNECTION = {"baseURL": f"{mock.URL}/v1", "apiKey": "made-up-key-for-the-loopback-mock-only"}
_ENVIRONMENT = sandbox.ENVIRONMENT | {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "npm_config_offline": "true",
}


def first_generation() -> Path | None:
    return installed_file(PINNED, "opencode-linux-*", "bin/opencode")


def main(client: Path, scenario_file: Path, out: Path) -> None:
    scenario = load_scenario(scenario_file)
    older = first_generation()
    folder = sandbox.bring(older.parent, out, "older") if older else ROOT
    sandbox.enter(client, out, hidden=[_MANAGED_POLICY])
    write_files(ROOT, scenario["files"])
    sandbox.commit_repo()
    api = ProviderApi(_side_reply)
    mock.serve(ROOT, api)
    exits = []
    for number, own in enumerate(scenario["runs"], 1):
        run = {"generation": scenario.get("generation", 2), **own}
        api.replies = list(run.get("replies", []))
        config = _config(scenario, run["generation"]) | scenario.get("config", {})
        write_files(ROOT, {"home/.config/opencode/opencode.json": {"json": config}})
        command = [folder / "opencode", "run"]
        if run["generation"] == 2:
            command = [CLIENT, "run", "--standalone", "--auto"]
        is_new = run.get("mode", "new" if number == 1 else "resume") == "new"
        command += ["--title", f"Run {number}"] if is_new else ["--continue"]
        exits.append(_play(command, run, ROOT / f"run{number}.out"))
    recording.finish(scenario, exits, api.conversation)


def _config(scenario: Json, generation: int) -> Json:
    api = scenario.get("api", "openai-compatible")
    model = scenario.get("model", "mock-model")
    name = "anthropic" if api == "anthropic" else "mock"
    own: Json = {"limit": _LIMIT}
    models = {model: own, "other-model": own}
    if generation == 1:
        own["modalities"] = {"input": ["text", "image"], "output": ["text"]}
        provider = {"npm": f"@ai-sdk/{api}", "options": _CONNECTION, "models": models}
        return {"provider": {name: provider}, "model": f"{name}/{model}"}
    package = f"@opencode/ai/providers/{api}"
    provider = {"package": package, "settings": _CONNECTION, "models": models}
    return {"providers": {name: provider}, "model": f"{name}/{model}"}


def _side_reply(body: Json) -> str | None:
    """A request for a title has no tools. One for a summary ends with a template."""
    asks_for_a_summary = "<template>" in str(body["messages"][-1])
    return SUMMARY if asks_for_a_summary or not body.get("tools") else None


def _play(command: list[str | Path], run: Json, output_file: Path) -> int:
    write_files(ROOT, run.get("files", {}))
    (prompt,) = run["prompts"]
    directory = ROOT / run.get("cwd", REPO)
    with output_file.open("wb") as output:
        return subprocess.run(
            [*command, *run.get("args", [])],
            input=prompt.encode(),
            env=_ENVIRONMENT | {"PWD": os.fspath(directory)} | run.get("env", {}),
            cwd=directory,
            stdout=output,
            stderr=output,
            timeout=_PATIENCE_SECONDS,
        ).returncode


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
