"""Plays one scenario with Gemini CLI. This is the sandbox's first process."""

import os
import subprocess
import sys
from pathlib import Path

from tests.conformance.gemini_cli.generate_api import GenerateApi
from tests.conformance.rig import mock, recording, sandbox
from tests.conformance.rig.sandbox import REPO, ROOT
from tests.conformance.rig.scenario import Json, load_scenario, write_files

_MANAGED_POLICY = Path("/etc/gemini-cli")
_PACKAGE = ROOT / "package"
_PATIENCE_SECONDS = 180
_ENVIRONMENT = sandbox.ENVIRONMENT | {
    "GEMINI_API_KEY": "made-up-key-for-the-loopback-mock-only",
    "GOOGLE_GEMINI_BASE_URL": mock.URL,
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GEMINI_CLI_NO_RELAUNCH": "true",
}
_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False},
}


def main(client: Path, scenario_file: Path, out: Path) -> None:
    scenario = load_scenario(scenario_file)
    script = _enter(client, out)
    settings = {"json": _SETTINGS | scenario.get("settings", {})}
    write_files(ROOT, {"home/.gemini/settings.json": settings, **scenario["files"]})
    sandbox.commit_repo()
    api = GenerateApi()
    mock.serve(ROOT, api)
    exits = []
    for number, run in enumerate(scenario["runs"], 1):
        api.replies = list(run.get("replies", []))
        exits.append(_play(script, scenario, run, ROOT / f"run{number}.out"))
    recording.finish(scenario, exits, api.conversation)


def _enter(client: Path, out: Path) -> Path:
    """The client is a script that needs its whole package, which the sandbox may cover."""
    package = os.open(client.parents[1], os.O_RDONLY)
    sandbox.enter(client, out, hidden=[_MANAGED_POLICY])
    _PACKAGE.mkdir()
    mount = ["mount", "--no-canonicalize", "--bind", f"/proc/self/fd/{package}", str(_PACKAGE)]
    subprocess.run(mount, pass_fds=[package], check=True)
    return _PACKAGE / client.relative_to(client.parents[1])


def _play(script: Path, scenario: Json, run: Json, output_file: Path) -> int:
    write_files(ROOT, run.get("files", {}))
    (prompt,) = run["prompts"]
    with output_file.open("wb") as output:
        return subprocess.run(
            ["node", script, "--model", scenario["model"], *scenario["args"], *run.get("args", [])],
            input=prompt.encode(),
            env=_ENVIRONMENT,
            cwd=ROOT / run.get("cwd", REPO),
            stdout=output,
            stderr=output,
            timeout=_PATIENCE_SECONDS,
        ).returncode


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
