"""Records of a Gemini CLI log, written by hand."""

import json

HEADER = {"sessionId": "0a1b2c3d-0000", "projectHash": "ab", "startTime": "2026-06-12T10:00:00Z"}


def context(text="Use tabs.", path="/work/shop/GEMINI.md"):
    return user("context", f"<session_context>\n{block(path, text)}\n</session_context>")


def block(path, text):
    return f"--- Context from: {path} ---\n{text}\n--- End of Context from: {path} ---"


def user(id_, *texts):
    return {"id": id_, "type": "user", "content": [{"text": text} for text in texts]}


def reply(id_, text="", size=9_000, **more):
    tokens = {"input": size, "output": 10, "cached": 1_000, "thoughts": 5}
    facts = {"tokens": tokens, "model": "gemini-2.5-pro"} if size else {}
    return {"id": id_, "type": "gemini", "content": text, **facts, **more}


def answer(id_, output):
    function = {"id": f"read_file__{id_}", "name": "read_file", "response": {"output": output}}
    return {"id": f"{id_}-result", "type": "user", "content": [{"functionResponse": function}]}


def read(id_, path, output, size=9_000):
    """A reply as first written, the same with its call, and the result."""
    result = answer(id_, output)
    call = {"id": f"read_file__{id_}", "name": "read_file", "args": {"file_path": path}}
    calls = [call | {"result": result["content"]}]
    return [reply(id_, size=size), reply(id_, size=size, toolCalls=calls), result]


def replaced(*messages):
    return {"$set": {"messages": list(messages)}}


def compression(*tail):
    summary = user("summary", "<state_snapshot>So far.</state_snapshot>")
    thanks = reply("thanks", "Got it. Thanks for the additional context!", size=0)
    return replaced(context(), summary, thanks, *tail)


def busy():
    found = block("/work/shop/src/GEMINI.md", "Never log cards.")
    output = (
        f"a\nb\n\n--- Newly Discovered Project Context ---\n{found}\n--- End Project Context ---"
    )
    return [
        *(replaced(context()), user("u1", "first"), *read("r1", "src/a.py", output)),
        *(reply("r2", "one", 9_100), user("u2", "second"), reply("r3", "two", 9_200)),
        *({"$rewindTo": "u2"}, user("u3", "third"), reply("r4", "three", 9_300)),
        compression(user("new-u3", "third"), reply("new-r4", "three", size=0)),
        *(user("u4", "fourth"), reply("r5", "four", 8_000)),
    ]


def write(home, records, root="/work/shop"):
    path = home / ".gemini/tmp/shop/chats/session-2026-06-12T10-00-0a1b2c3d.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parents[1] / ".project_root").write_text(str(root))
    path.write_text("".join(json.dumps(record) + "\n" for record in [HEADER, *records]))
    return path
