"""Writes a large Codex rollout of the same work as `biglog`, for timing only."""

import json
from pathlib import Path
from typing import IO

import biglog
from biglog import Turn
from request_ledger import Json

_CWD = "/srv/app"
_TIME = "2026-06-01T00:00:00.000Z"
_REPLY_TOKENS = 80


class Writer:
    def __init__(self, out: IO[bytes]) -> None:
        self._out = out
        self._input = self._output = 0
        prompt = {"text": "You are a coding agent."}
        meta = {"id": biglog.SESSION, "cwd": _CWD, "cli_version": "0.140.0", "timestamp": _TIME}
        self._add("session_meta", {**meta, "base_instructions": prompt})
        self._add("turn_context", {"cwd": _CWD, "model": "gpt-5.5"})

    def user(self, content: str) -> None:
        self._add("response_item", _message("user", "input_text", content))

    def compact(self, turns: int, tokens: int) -> None:
        summary = _message("user", "input_text", f"Summary of the first {turns} calls. " * 300)
        self._add("compacted", {"message": "", "replacement_history": [summary]})

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int:
        """Write a call and its result, and return the tokens that they add."""
        call, text = f"call_{turn:024d}", "\n".join(lines)
        command = json.dumps({"cmd": f"sed -n '{first},{first + len(lines)}p' {name}"})
        for item in (
            _message("assistant", "output_text", f"Next I will read {name} from line {first}."),
            {
                "type": "function_call",
                "name": "exec_command",
                "arguments": command,
                "call_id": call,
            },
            {"type": "function_call_output", "call_id": call, "output": text},
        ):
            self._add("response_item", item)
        self._input += tokens
        self._output += _REPLY_TOKENS
        usage = {
            "last_token_usage": {"input_tokens": tokens, "output_tokens": _REPLY_TOKENS},
            "total_token_usage": {"input_tokens": self._input, "output_tokens": self._output},
        }
        self._add("event_msg", {"type": "token_count", "info": usage})
        return 150 + len(text) * 10 // 22

    def _add(self, kind: str, payload: Json) -> None:
        record = {"timestamp": _TIME, "type": kind, "payload": payload}
        self._out.write(f"{json.dumps(record, separators=(',', ':'))}\n".encode())


def _message(role: str, kind: str, text: str) -> Json:
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


def write(path: Path, size: int) -> list[Turn]:
    with path.open("wb") as out:
        return biglog.play(Writer(out), out, size)
