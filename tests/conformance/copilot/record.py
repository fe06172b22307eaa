"""Plays one scenario with Copilot CLI. This is the sandbox's first process.

A scenario adds `model`, `provider` (`openai` or `anthropic`), `limit` (the prompt's, in tokens)
and `summary` (the reply to a request for one). A run resumes the session unless its `mode` is
`new`. It has one prompt, or with the mode `tty` several, each with what the screen then shows.
"""

import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.conformance.rig import mock, recording, sandbox
from tests.conformance.rig.provider_api import ProviderApi
from tests.conformance.rig.sandbox import CLIENT, REPO, ROOT
from tests.conformance.rig.scenario import Json, load_scenario, write_files
from tests.conformance.rig.terminal import Terminal

SUMMARY = "MARK<summary> The work so far."

_MANAGED_POLICY = Path("/etc/github-copilot")
_PATIENCE_SECONDS = 180
_BUSY = re.compile(r"esc (?:to )?(?:cancel|interrupt)|Loading", re.IGNORECASE)
_ENVIRONMENT = sandbox.ENVIRONMENT | {
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_ALLOW_ALL": "true",
    "COPILOT_PROVIDER_API_KEY": "made-up-key-for-the-loopback-mock-only",
    "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS": "8000",
}


def main(client: Path, scenario_file: Path, out: Path) -> None:
    scenario = load_scenario(scenario_file)
    # The client unpacks itself on its first run, which is slow, so recordings share the result.
    unpacked = out.with_name("unpacked")
    unpacked.mkdir(exist_ok=True)
    cache = sandbox.bring(unpacked, out, "cache")
    sandbox.enter(client, out, hidden=[_MANAGED_POLICY])
    write_files(ROOT, scenario["files"])
    sandbox.commit_repo()
    api = ProviderApi(partial(_summary, scenario.get("summary", SUMMARY)))
    mock.serve(ROOT, api)
    provider = scenario.get("provider", "openai")
    environment = _ENVIRONMENT | {
        "XDG_CACHE_HOME": str(cache),
        "COPILOT_MODEL": scenario.get("model", "gpt-4.1"),
        "COPILOT_PROVIDER_TYPE": provider,
        "COPILOT_PROVIDER_BASE_URL": mock.URL + ("/v1" if provider == "openai" else ""),
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(scenario.get("limit", 128_000)),
        **scenario.get("env", {}),
    }
    exits = []
    for number, run in enumerate(scenario["runs"], 1):
        api.replies = list(run.get("replies", []))
        resumes = number > 1 and run.get("mode") != "new"
        arguments = [*scenario["args"], *run.get("args", []), *["--continue"] * resumes]
        write_files(ROOT, run.get("files", {}))
        if run.get("mode") == "tty":
            exits.append(_play_on_a_terminal(arguments, environment, run))
        else:
            exits.append(_play(arguments, environment, run, ROOT / f"run{number}.out"))
    recording.finish(scenario, exits, api.conversation)


def _summary(reply: str | Json, body: Json) -> str | Json | None:
    return reply if "<checkpoint_title>" in json.dumps(body["messages"][-1]) else None


def _play(arguments: list[str], environment: Json, run: Json, output_file: Path) -> int:
    (prompt,) = run["prompts"]
    with output_file.open("wb") as output:
        return subprocess.run(
            [CLIENT, *arguments, "--prompt", prompt],
            stdin=subprocess.DEVNULL,
            env=environment,
            cwd=ROOT / run.get("cwd", REPO),
            stdout=output,
            stderr=output,
            timeout=_PATIENCE_SECONDS,
        ).returncode


def _play_on_a_terminal(arguments: list[str], environment: Json, run: Json) -> int:
    terminal = Terminal([str(CLIENT), *arguments], environment, REPO)
    _wait_until_idle(terminal, environment["COPILOT_MODEL"])
    for step in run["prompts"]:
        _submit(terminal, step["type"])
        _wait_until_idle(terminal, step["until"])
    _submit(terminal, "/exit")
    return terminal.wait_for_exit()


def _submit(terminal: Terminal, text: str) -> None:
    terminal.type(text)
    terminal.wait_for(lambda screen: text.removeprefix("!").strip() in screen)
    terminal.press("Enter")


def _wait_until_idle(terminal: Terminal, pattern: str) -> None:
    terminal.wait_for(lambda screen: bool(re.search(pattern, screen)) and not _BUSY.search(screen))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
