"""The scenarios, and what a recording holds."""

import json
from pathlib import Path

from ctxscope.agents.base import LogAddress
from ctxscope.agents.opencode.log.tables import stored_logs
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from tests.conformance.rig.recording import Recording
from tests.conformance.rig.scenario import Json

SCENARIOS = {file.stem: file for file in sorted(Path(__file__).with_name("scenarios").iterdir())}


def database_of(recording: Recording) -> Path:
    return recording.folder / "home/.local/share/opencode/opencode.db"


def sessions_of(recording: Recording) -> list[LogSession]:
    """List the sessions, subagents too, in the order in which they began."""
    addresses: list[LogAddress] = [log.address for log in stored_logs(database_of(recording))]
    sessions = [open_ref(each.ref, Options(tokenizer="o200k_base")).session for each in addresses]
    return sorted(sessions, key=lambda session: session.turns[0].time or 0)


def turns_and_requests(recording: Recording) -> list[tuple[LogSession, int, Json]]:
    """Pair the turns of all sessions with the requests that were sent, in the order of time."""
    turns = [(t.time, s, t.turn) for s in sessions_of(recording) for t in s.turns]
    turns.sort(key=lambda each: each[0] or 0)
    pairs = zip(turns, recording.requests.values(), strict=True)
    return [(session, turn, request) for (_, session, turn), request in pairs]


def system_text(request: Json) -> str:
    own = [m["content"] for m in request["messages"] if m["role"] == "system"]
    return "".join([*own, *(block["text"] for block in request.get("system", []))])


def texts(value: object) -> list[str]:
    """List the texts of a conversation, in order."""
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    if isinstance(value, dict) and value.get("role") != "system":
        keys = ("reasoning_content", "thinking", "text", "content")
        return [text for key in keys for text in texts(value.get(key))]
    return [value] if isinstance(value, str) else []


def history(request: Json) -> list[Json]:
    """Return the messages, without what the model cannot see.

    That is cache marks, a string in place of one text block, the spacing of a call's arguments,
    and whether Anthropic gets two messages of one role or one.
    """
    found: list[Json] = []
    for message in json.loads(json.dumps(request["messages"]), object_hook=_plain):
        if "system" in request and found and found[-1]["role"] == message["role"]:
            found[-1]["content"] += message["content"]
        elif message["role"] != "system":
            found.append(message)
    return found


def _plain(value: Json) -> Json:
    value.pop("cache_control", None)
    if "arguments" in value:
        value["arguments"] = json.loads(value["arguments"])
    if ("role" in value or "tool_use_id" in value) and not isinstance(value["content"], list):
        value["content"] = [{"type": "text", "text": value["content"]}] if value["content"] else []
    return value
