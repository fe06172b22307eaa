"""Writes the same work as `biglog` in the formats of the other agents, for timing only."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import IO

import biglog
from biglog import AnyWriter, Turn
from request_ledger import MODEL, Json

_CWD = "/srv/app"
_TIME = "2026-06-01T00:00:00.000Z"
_REPLY_TOKENS = 80


class CodexWriter:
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
        summary = _message("user", "input_text", _summary(turns))
        self._add("compacted", {"message": "", "replacement_history": [summary]})

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int:
        call, text = f"call_{turn:024d}", "\n".join(lines)
        command = json.dumps({"cmd": f"sed -n '{first},{first + len(lines)}p' {name}"})
        for item in (
            _message("assistant", "output_text", _remark(name, first)),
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
        return _added_tokens(text)

    def _add(self, kind: str, payload: Json) -> None:
        _write(self._out, {"timestamp": _TIME, "type": kind, "payload": payload})


class PiWriter:
    def __init__(self, out: IO[bytes]) -> None:
        self._out = out
        self._entries = 0
        header = {"version": 3, "id": biglog.SESSION, "timestamp": _TIME, "cwd": _CWD}
        _write(out, {"type": "session", **header})

    def user(self, content: str) -> None:
        self._add("message", message={"role": "user", "content": content})

    def compact(self, turns: int, tokens: int) -> None:
        own = f"{self._entries + 1:08x}"
        self._add("compaction", summary=_summary(turns), firstKeptEntryId=own, tokensBefore=tokens)

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int:
        call, text = f"toolu_{turn:024d}", "\n".join(lines)
        arguments = {"path": name, "offset": first}
        reply = {
            "role": "assistant",
            "api": "anthropic-messages",
            "provider": "anthropic",
            "model": MODEL,
            "content": [
                {"type": "text", "text": _remark(name, first)},
                {"type": "toolCall", "id": call, "name": "read", "arguments": arguments},
            ],
            "usage": {"input": 1000, "cacheRead": tokens - 1000, "output": _REPLY_TOKENS},
        }
        self._add("message", message=reply)
        content = [{"type": "text", "text": text}]
        self._add("message", message={"role": "toolResult", "toolCallId": call, "content": content})
        return _added_tokens(text)

    def _add(self, kind: str, **fields: object) -> None:
        parent = f"{self._entries:08x}" if self._entries else None
        self._entries += 1
        links = {"id": f"{self._entries:08x}", "parentId": parent}
        _write(self._out, {"type": kind, **links, "timestamp": _TIME, **fields})


class CopilotWriter:
    def __init__(self, out: IO[bytes]) -> None:
        self._out = out
        start = {"sessionId": biglog.SESSION, "copilotVersion": "1.0.102", "startTime": _TIME}
        self._add("session.start", **start, context={"cwd": _CWD})
        self._add("system.message", role="system", content="You are a coding agent.")

    def user(self, content: str) -> None:
        self._add("user.message", content=content)

    def compact(self, turns: int, tokens: int) -> None:
        self._add("session.compaction_start", trigger="threshold", currentTokens=tokens)
        self._add("session.compaction_complete", success=True, summaryContent=_summary(turns))

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int:
        call, text = f"toolu_{turn:024d}", "\n".join(lines)
        usage = {"model": MODEL, "inputTokens": tokens, "outputTokens": _REPLY_TOKENS}
        self._add("session.usage_record", usage=usage)
        request = {"toolCallId": call, "name": "view", "arguments": {"path": f"{_CWD}/{name}"}}
        self._add("assistant.message", content=_remark(name, first), toolRequests=[request])
        self._add("tool.execution_complete", toolCallId=call, result={"content": text})
        return _added_tokens(text)

    def _add(self, kind: str, **data: object) -> None:
        _write(self._out, {"type": kind, "data": data, "id": "event", "timestamp": _TIME})


class GeminiWriter:
    def __init__(self, out: IO[bytes]) -> None:
        self._out = out
        _write(out, {"sessionId": biglog.SESSION, "projectHash": "0", "startTime": _TIME})

    def user(self, content: str) -> None:
        _write(self._out, self._message("user", content))

    def compact(self, turns: int, tokens: int) -> None:
        thanks = self._message("gemini", "Got it. Thanks for the additional context!")
        _write(self._out, {"$set": {"messages": [self._message("user", _summary(turns)), thanks]}})

    def read(self, turn: int, tokens: int, name: str, first: int, lines: list[str]) -> int:
        call, text = {"id": f"call_{turn}", "name": "read_file"}, "\n".join(lines)
        result = [{"functionResponse": {**call, "response": {"output": text}}}]
        reply = self._message("gemini", _remark(name, first)) | {
            "model": "gemini-2.5-pro",
            "tokens": {"input": tokens, "output": _REPLY_TOKENS},
            "toolCalls": [{**call, "args": {"file_path": name}, "result": result}],
        }
        _write(self._out, reply)
        _write(self._out, self._message("user", result))
        return _added_tokens(text)

    def _message(self, kind: str, content: object) -> Json:
        id_ = f"{kind}-{self._out.tell()}"
        return {"id": id_, "timestamp": _TIME, "type": kind, "content": content}


WRITERS: dict[str, Callable[[IO[bytes]], AnyWriter]] = {
    "codex": CodexWriter,
    "pi": PiWriter,
    "copilot": CopilotWriter,
    "gemini-cli": GeminiWriter,
}


def _write(out: IO[bytes], record: Json) -> None:
    out.write(f"{json.dumps(record, separators=(',', ':'))}\n".encode())


def _summary(turns: int) -> str:
    return f"Summary of the first {turns} calls. " * 300


def _remark(name: str, first: int) -> str:
    return f"Next I will read {name} from line {first}."


def _added_tokens(result: str) -> int:
    return 150 + len(result) * 10 // 22


def _message(role: str, kind: str, text: str) -> Json:
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


def write(path: Path, agent: str, size: int) -> list[Turn]:
    with path.open("wb") as out:
        return biglog.play(WRITERS[agent](out), out, size)
