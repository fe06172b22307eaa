"""Plays one scenario with Claude Code. This is the sandbox's first process."""

import sys
from pathlib import Path

from tests.conformance.claude_code.driver import Launch, drive
from tests.conformance.claude_code.messages_api import MessagesApi
from tests.conformance.rig import mock, recording, sandbox
from tests.conformance.rig.sandbox import REPO, ROOT
from tests.conformance.rig.scenario import Json, load_scenario, write_files

_MANAGED_POLICY = Path("/etc/claude-code")
_API_KEY = "made-up-key-for-the-loopback-mock-only"
_ENVIRONMENT = sandbox.ENVIRONMENT | {
    "ANTHROPIC_API_KEY": _API_KEY,
    "ANTHROPIC_BASE_URL": mock.URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_ERROR_REPORTING": "1",
    "DISABLE_AUTOUPDATER": "1",
}
_FIRST_LAUNCH_ANSWERS = {
    "hasCompletedOnboarding": True,
    "theme": "dark",
    "customApiKeyResponses": {"approved": [_API_KEY[-20:]], "rejected": []},
    "projects": {str(REPO): {"hasTrustDialogAccepted": True}},
}


def main(client: Path, scenario_file: Path, out: Path) -> None:
    scenario = load_scenario(scenario_file)
    if scenario.get("installs_ctxscope"):
        sandbox.bring_ctxscope(out)
    sandbox.enter(client, out, hidden=[_MANAGED_POLICY])
    write_files(ROOT, {"home/.claude.json": {"json": _FIRST_LAUNCH_ANSWERS}, **scenario["files"]})
    sandbox.commit_repo()
    api = MessagesApi()
    mock.serve(ROOT, api)
    exits = []
    for number, run in enumerate(scenario["runs"], 1):
        api.run = run
        exits.append(_play(scenario, run, ROOT / f"run{number}.out"))
    recording.finish(scenario, exits, api.conversation)


def _play(scenario: Json, run: Json, output_file: Path) -> int:
    write_files(ROOT, run.get("files", {}))
    env = _ENVIRONMENT | scenario.get("env", {}) | run.get("env", {})
    with output_file.open("wb") as output:
        launch = Launch(
            args=scenario["args"] + run.get("args", []),
            env={name: value for name, value in env.items() if value is not None},
            cwd=ROOT / run.get("cwd", REPO),
            output=output,
        )
        return drive(launch, run)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
