"""Plays one scenario with pi. This is the sandbox's first process."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from tests.conformance.pi import node
from tests.conformance.pi.responses_api import WithResponses
from tests.conformance.rig import mock, recording, sandbox
from tests.conformance.rig.sandbox import HOME, REPO, ROOT
from tests.conformance.rig.scenario import Json, load_scenario, write_files

SUMMARY_USAGE = {"input_tokens": 700, "output_tokens": 30}

_KEY = "made-up-key-for-the-loopback-mock-only"
_PATIENCE_SECONDS = 180
_ENVIRONMENT = sandbox.ENVIRONMENT | {
    "PI_OFFLINE": "1",
    "PI_SKIP_VERSION_CHECK": "1",
    "PI_TELEMETRY": "0",
}
_PROVIDERS = {
    "anthropic": {"baseUrl": mock.URL, "apiKey": _KEY},
    "openai": {"baseUrl": mock.URL, "apiKey": _KEY},
    "mock": {
        "baseUrl": f"{mock.URL}/v1",
        "api": "openai-completions",
        "apiKey": _KEY,
        "models": [
            {"id": "mock-model", "contextWindow": 100_000, "input": ["text", "image"]},
            {"id": "other-model"},
        ],
    },
}


def own_files(scenario: Json) -> Json:
    """The scenario's files, and a configuration that points the client at the mock."""
    provider, _, model = scenario.get("model", "mock/mock-model").partition("/")
    settings = {"defaultProvider": provider, "defaultModel": model, **scenario.get("settings", {})}
    return {
        "home/.pi/agent/models.json": {"json": {"providers": _PROVIDERS}},
        "home/.pi/agent/settings.json": {"json": {"defaultProjectTrust": "always"} | settings},
        **scenario["files"],
    }


def main(client: Path, scenario_file: Path, out: Path) -> None:
    scenario = load_scenario(scenario_file)
    command = _enter(client, out)
    write_files(ROOT, own_files(scenario))
    sandbox.commit_repo()
    api = WithResponses(_summary)
    mock.serve(ROOT, api)
    exits = []
    for number, run in enumerate(scenario["runs"], 1):
        api.replies = list(run.get("replies", []))
        exits.append(_play(command, run, ROOT / f"run{number}.out"))
    recording.finish(scenario, exits, api.conversation)


def _summary(body: Json) -> Json | None:
    """Only a request for a summary offers no tools."""
    return None if body.get("tools") else {"text": "MARK<summary>", "usage": SUMMARY_USAGE}


def _enter(client: Path, out: Path) -> list[str]:
    """The client needs its dependencies and Node its libraries, which the sandbox may cover."""
    program = node.find() or sys.exit("no Node is new enough")
    packages = next(folder for folder in client.parents if folder.name == "node_modules")
    runtime = sandbox.bring(program.parents[1], out, "node")
    script = sandbox.bring(packages, out, "client/node_modules") / client.relative_to(packages)
    sandbox.enter(client, out, hidden=[])
    return [str(runtime / program.relative_to(program.parents[1])), str(script)]


def _play(command: list[str], run: Json, output_file: Path) -> int:
    """A run with `commands` sends them over RPC, each once the one before has finished."""
    write_files(ROOT, run.get("files", {}))
    logs = sorted(HOME.glob(".pi/agent/sessions/*/*.jsonl"), key=os.path.getmtime)
    arguments = [str(logs[-1]) if word == "{log}" else word for word in run.get("args", [])]
    mode = ["--mode", "rpc"] if "commands" in run else ["--print", *run["prompts"]]
    with (
        output_file.open("wb") as output,
        subprocess.Popen(
            [*command, *arguments, *mode],
            env=_ENVIRONMENT,
            cwd=ROOT / run.get("cwd", REPO),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
        ) as client,
    ):
        assert client.stdin and client.stdout
        watchdog = threading.Timer(_PATIENCE_SECONDS, client.kill)
        watchdog.daemon = True
        watchdog.start()
        for order in run.get("commands", []):
            client.stdin.write(json.dumps(order).encode() + b"\n")
            client.stdin.flush()
            asks_the_model = order["type"] == "prompt" and not order["message"].startswith("/")
            for line in client.stdout:
                output.write(line)
                if json.loads(line)["type"] == ("agent_settled" if asks_the_model else "response"):
                    break
        output.write(client.communicate()[0])
        watchdog.cancel()
        return client.returncode


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
