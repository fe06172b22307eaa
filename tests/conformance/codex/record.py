"""Plays one scenario with Codex. This is the sandbox's first process."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.conformance.codex.responses_api import ResponsesApi
from tests.conformance.rig import mock, recording, sandbox
from tests.conformance.rig.sandbox import REPO, ROOT
from tests.conformance.rig.scenario import Json, file_bytes, load_scenario, write_files

_TIMEOUT_SECONDS = 300
_QUIET = (
    "check_for_update_on_startup = false",
    "analytics.enabled = false",
    "feedback.enabled = false",
    "features.plugins = false",
    "features.daemon_auto_start = false",
    "features.unbounded_connection_retries = false",
    f'chatgpt_base_url = "{mock.URL}/unused"',
)
_PROVIDERS = {
    "openai": (f'openai_base_url = "{mock.URL}/v1"',),
    "custom": (
        'model_provider = "mock"',
        'model_providers.mock.name = "mock"',
        f'model_providers.mock.base_url = "{mock.URL}/v1"',
        'model_providers.mock.env_key = "CODEX_API_KEY"',
    ),
}


def main(client: Path, scenario_file: Path, out: Path) -> None:
    scenario = load_scenario(scenario_file)
    # The client starts helpers that lie beside it.
    program = sandbox.bring(client.parents[1], out, "client") / "bin" / client.name
    sandbox.enter(client, out, hidden=[Path("/etc/codex")])
    config = [*_QUIET, *_PROVIDERS[scenario.get("provider", "openai")], *scenario.get("config", [])]
    write_files(ROOT, {"home/.codex/config.toml": "\n".join(config), **scenario["files"]})
    sandbox.commit_repo()
    api = ResponsesApi()
    mock.serve(ROOT, api)
    exits, thread = [], ""
    for number, run in enumerate(scenario["runs"], 1):
        api.replies, output = list(run.get("replies", [])), ROOT / f"run{number}.out"
        mode = run.get("mode", "resume" if thread else "new")
        exits.append(
            _play([str(program), "exec", *([] if mode == "new" else [mode, thread])], run, output)
        )
        thread = _started_thread(output) or thread
    recording.finish(scenario, exits, api.conversation)


def _play(command: list[str], run: Json, output_file: Path) -> int:
    write_files(ROOT, run.get("files", {}))
    with output_file.open("wb") as output:
        client = subprocess.Popen(
            [*command, "--json", "--skip-git-repo-check", *run.get("args", []), "-"],
            cwd=ROOT / run.get("cwd", REPO),
            env=sandbox.ENVIRONMENT | {"CODEX_API_KEY": "made-up-key"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    assert client.stdin
    client.stdin.write(file_bytes(run["prompt"]))
    client.stdin.close()
    if run.get("killed"):
        _kill_while_its_command_runs(client)
    return client.wait(_TIMEOUT_SECONDS)


def _kill_while_its_command_runs(client: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not (ROOT / "running").exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(1)  # The client logs the call from another thread.
    os.killpg(client.pid, signal.SIGKILL)


def _started_thread(output: Path) -> str:
    lines = output.read_bytes().splitlines()
    started = (line for line in lines if line.startswith(b'{"type":"thread.started"'))
    return str(json.loads(next(started, b"{}")).get("thread_id", ""))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
