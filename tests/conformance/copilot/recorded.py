"""The scenarios, and what a recording holds."""

import json
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.base import Log
from ctxscope.agents.copilot.agent import COPILOT
from ctxscope.model.session import no_progress
from tests.conformance.rig.recording import Recording
from tests.conformance.rig.sandbox import ROOT
from tests.conformance.rig.scenario import Json

SCENARIOS = {file.stem: file for file in sorted(Path(__file__).with_name("scenarios").iterdir())}


class SentTurn(NamedTuple):
    log: Log
    turn: int
    body: Json


def logs_of(recording: Recording) -> list[Path]:
    """The oldest session comes first."""
    logs = recording.folder.glob("home/.copilot/session-state/*/events.jsonl")
    return sorted(logs, key=lambda log: _first_event(log)["data"]["startTime"])


def beside_its_project(recording: Recording, folder: Path, session: int = 0) -> Path:
    """Copies a log, with the sandbox's paths changed to where the files are now."""
    text = logs_of(recording)[session].read_text("utf-8")
    (folder / "events.jsonl").write_text(text.replace(f"{ROOT}/", f"{recording.folder}/"), "utf-8")
    return folder / "events.jsonl"


def sent_turns(recording: Recording) -> list[SentTurn]:
    """Pairs each turn of each session and subagent with its request, by the mock's id."""
    logs = [COPILOT.logs.open(path, no_progress) for path in logs_of(recording)]
    logs += [subagent.open() for log in logs for subagent in log.subagents()]
    turns = [(log.request_id(turn.turn), log, turn.turn) for log in logs for turn in log.turns]
    bodies = {f"msg_{file.stem}": body for file, body in recording.requests.items()}
    assert sorted(id_ for id_, _, _ in turns) == list(bodies)
    return [SentTurn(log, turn, bodies[id_]) for id_, log, turn in turns]


def _first_event(log: Path) -> Json:
    return json.loads(log.read_bytes().partition(b"\n")[0])
