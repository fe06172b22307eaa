"""One conversation as a request body in each format: a prompt, a call, its result, a prompt."""

import json

SYSTEM, FIRST, LAST = "You review code.", "Never touch the billing tables.", "Now fix the test."
RESULT, REPLY = "def total(): return 1", "I have read it."
ARGUMENTS = {"path": "app.py"}
TOOL = {"name": "read", "description": "Read a file."}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def plain(*texts, model="gpt-4o"):
    roles = ("user", "assistant")
    return {"model": model, "messages": [said(roles[n % 2], t) for n, t in enumerate(texts)]}


def anthropic():
    call = {"type": "tool_use", "id": "c1", "name": "read", "input": dict(ARGUMENTS)}
    return {
        "model": "claude-sonnet-4-5",
        "system": SYSTEM,
        "tools": [{**TOOL, "input_schema": SCHEMA}],
        "messages": [
            said("user", FIRST),
            said("assistant", [call]),
            said("user", [{"type": "tool_result", "tool_use_id": "c1", "content": RESULT}]),
            said("assistant", REPLY),
            said("user", [{"type": "text", "text": LAST}]),
        ],
    }


def chat():
    function = {"name": "read", "arguments": json.dumps(ARGUMENTS)}
    call = {"id": "c1", "type": "function", "function": function}
    return {
        "model": "gpt-4o",
        "tools": [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}],
        "messages": [
            said("system", SYSTEM),
            said("user", FIRST),
            said("assistant", None, tool_calls=[call]),
            said("tool", RESULT, tool_call_id="c1"),
            said("assistant", REPLY),
            said("user", [{"type": "text", "text": LAST}]),
        ],
    }


def responses():
    call = {"call_id": "c1", "name": "read", "arguments": json.dumps(ARGUMENTS)}
    return {
        "model": "gpt-5",
        "tools": [{"type": "function", **TOOL, "parameters": SCHEMA}],
        "input": [
            said("developer", SYSTEM),
            said("user", FIRST),
            {"type": "function_call", **call},
            {"type": "function_call_output", "call_id": "c1", "output": RESULT},
            said("assistant", [{"type": "output_text", "text": REPLY}]),
            said("user", [{"type": "input_text", "text": LAST}]),
        ],
    }


def gemini():
    turns = [
        ("user", {"text": FIRST}),
        ("model", {"functionCall": {"name": "read", "args": dict(ARGUMENTS)}}),
        ("user", {"functionResponse": {"name": "read", "response": {"output": RESULT}}}),
        ("model", {"text": REPLY}),
        ("user", {"text": LAST}),
    ]
    return {
        "systemInstruction": {"parts": [{"text": SYSTEM}]},
        "tools": [{"functionDeclarations": [{**TOOL, "parameters": SCHEMA}]}],
        "contents": [{"role": role, "parts": [part]} for role, part in turns],
    }


FORMATS = (anthropic, chat, responses, gemini)


def write(path, *bodies):
    path.write_text("".join(json.dumps(body) + "\n" for body in bodies))
    return path
