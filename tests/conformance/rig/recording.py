"""Recordings, each made once a test run however many workers ask for it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.rig import sandbox
from tests.conformance.rig.mock import request_file
from tests.conformance.rig.scenario import Json, load_scenario

# Only a client that strays from its script is run again. A verdict on ctxscope is final.
_ATTEMPTS = 3
_INDEX = "index.json"


class RecordingError(Exception):
    """The client did not play its scenario."""


@dataclass(frozen=True)
class Recording:
    """What a client sent, and the files that it left in `home/` and `code/`."""

    folder: Path
    scenario: Json

    @property
    def requests(self) -> dict[Path, Json]:
        """The bodies of the conversation's requests, without the client's side calls."""
        numbers = json.loads((self.folder / _INDEX).read_bytes())["conversation"]
        files = (request_file(self.folder, number) for number in numbers)
        return {file: json.loads(file.read_bytes()) for file in files}


def finish(scenario: Json, exits: list[int], conversation: list[int]) -> None:
    """From inside the sandbox: mark the recording whole, if it went as its scenario says."""
    expected = [run.get("exit", 0) for run in scenario["runs"]]
    if exits != expected:
        raise RecordingError(f"the runs exited with {exits}, not {expected}")
    if len(conversation) < scenario["requests"]:
        raise RecordingError(f"{len(conversation)} of {scenario['requests']} requests were sent")
    (sandbox.ROOT / _INDEX).write_text(json.dumps({"conversation": sorted(conversation)}))


@dataclass(frozen=True)
class Recorder:
    """Records scenarios with one client, into a folder that all workers share."""

    module: str
    """Run in the sandbox, with the paths of the client, the scenario and the output."""
    client: Path
    folder: Path

    def __call__(self, scenario: Path) -> Recording:
        import fcntl  # Absent on Windows, where this module is imported only to skip the suite.

        out = self.folder / scenario.stem
        failure = out.with_suffix(".failure")
        self.folder.mkdir(parents=True, exist_ok=True)
        with out.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (out / _INDEX).exists() and not failure.exists():
                self._record(scenario, out, failure)
        if failure.exists():
            raise RecordingError(f"{scenario.name}, recorded in {out}:\n{failure.read_text()}")
        return Recording(out, load_scenario(scenario))

    def _record(self, scenario: Path, out: Path, failure: Path) -> None:
        for _ in range(_ATTEMPTS):
            shutil.rmtree(out, ignore_errors=True)
            attempt = sandbox.run_module(self.module, self.client, scenario, out)
            if attempt.returncode == 0:
                return
        failure.write_text(attempt.stderr)
