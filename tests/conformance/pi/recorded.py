"""The scenarios, and what a recording holds."""

import json
import shutil
from pathlib import Path
from typing import Any

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from tests.conformance.rig.recording import Recording
from tests.conformance.rig.scenario import Json

SCENARIOS = {f.stem: f for f in sorted(Path(__file__).with_name("scenarios").glob("*.json"))}

_NOT_READ_BY_THE_MODEL = ("cache_control", "eager_input_streaming", "status", "annotations")
_NOTICE = "This is an incremental tools update."


def sessions_of(recording: Recording, home: Path) -> list[Any]:
    """Opens each log, oldest first, for a user who has the recording's settings."""
    shutil.copytree(recording.folder / "home/.pi", home / ".pi", dirs_exist_ok=True)
    logs = sorted(home.glob(".pi/agent/sessions/*/*.jsonl"))
    return [open_ref(str(log), Options()).session for log in logs]


def answered(recording: Recording) -> list[Json]:
    """A request that the provider refused is no turn."""
    refused = recording.scenario.get("refused", [])
    return [body for at, body in enumerate(recording.requests.values(), 1) if at not in refused]


def comparable(body: Json) -> Json:
    """The system prompt, tools and messages, in one spelling, less what the log cannot give."""
    plain = json.loads(json.dumps(body), object_hook=_plain)
    listed = plain.get("messages") or plain["input"]
    return {
        "model": plain["model"],
        "system": plain.get("system"),
        "tools": [tool for tool in plain.get("tools", []) if not tool.get("defer_loading")],
        "messages": [
            message
            for message in listed
            if "output_config" not in message and message.get("type") != "configuration_update"
            if not str(message.get("content")).startswith(_NOTICE)
        ],
    }


def _plain(value: Json) -> Json:
    value = {key: item for key, item in value.items() if key not in _NOT_READ_BY_THE_MODEL}
    if value.get("strict") is False:
        del value["strict"]
    if value.get("type") in ("message", "function_call"):
        value.pop("id", None)
    if value.get("type") == "message":
        del value["type"]
    if isinstance(value.get("arguments"), str):
        value["arguments"] = json.loads(value["arguments"])
    for key in value.keys() & {"content", "output"}:
        if isinstance(value[key], list) and len(value[key]) == 1 and "text" in value[key][0]:
            value[key] = value[key][0]["text"]
    return value
