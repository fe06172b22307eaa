"""The scenarios, and what a recording holds."""

import json
from pathlib import Path
from typing import Any

from tests.conformance.rig.recording import Recording

SCENARIOS = {file.stem: file for file in sorted(Path(__file__).with_name("scenarios").iterdir())}


def log_of(recording: Recording) -> Path:
    """A resume leaves a stub of a log beside the one that it carries on."""
    logs = recording.folder.glob("home/.gemini/tmp/*/chats/*.jsonl")
    return max(logs, key=lambda log: log.stat().st_size)


def unsigned(contents: object) -> Any:
    """The log does not always keep a reply's sealed signature."""
    return json.loads(
        json.dumps(contents),
        object_hook=lambda each: {k: v for k, v in each.items() if k != "thoughtSignature"},
    )
