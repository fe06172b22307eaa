"""Builds pi logs, an entry at a time."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2026, 10, 1, 9, tzinfo=UTC)
MODEL = {"api": "anthropic-messages", "provider": "anthropic", "model": "claude-haiku-4-5"}
MODELS = [
    {},
    {"model": "claude-opus-5-5"},
    {"api": "openai-completions", "provider": "local", "model": "gpt-4o"},
    {"api": "openai-responses", "provider": "openai", "model": "gpt-6.3-astra"},
]
"""Each makes the client write its requests in another way."""
RULE = "Never log card numbers.\n"


def tool(name):
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    strict = {"type": "json_schema", "strict": "prefer"}
    return {
        "name": name,
        "description": "Does it.",
        "parameters": schema,
        "constrainedSampling": strict,
    }


def files_section(files):
    wrapped = (
        f'<project_instructions path="{p}">\n{t}\n</project_instructions>' for p, t in files.items()
    )
    return "<project_context>\nFiles:\n\n" + "\n\n".join(wrapped) + "\n</project_context>"


def call(id_, name, **arguments):
    return {"type": "toolCall", "id": id_, "name": name, "arguments": arguments}


def text(words):
    return {"type": "text", "text": words}


class Log:
    def __init__(self, *, version=3, cwd="/work/shop", id_="0199aaaa-session", **header):
        self.version, self.cwd, self.id, self.leaf = version, cwd, id_, None
        stated = {"version": version} if version > 1 else {}
        self.records = [
            {
                "type": "session",
                "id": id_,
                "timestamp": START.isoformat(),
                "cwd": cwd,
                **stated,
                **header,
            }
        ]

    def add(self, type_, **fields):
        id_ = f"e{len(self.records):07d}"
        links = {"id": id_, "parentId": self.leaf} if self.version > 1 else {}
        time = START + timedelta(seconds=len(self.records))
        self.records.append({"type": type_, **links, "timestamp": time.isoformat(), **fields})
        self.leaf = id_
        return id_

    def message(self, role, **fields):
        return self.add("message", message={"role": role, **fields})

    def setup(self):
        sections = {
            "preamble": "You help.",
            "docs": "<docs>\nNone.\n</docs>",
            "project_context": files_section({f"{self.cwd}/AGENTS.md": RULE}),
            "cwd": f"<cwd>\n{self.cwd}\n</cwd>",
        }
        tools = [tool("read"), tool("bash")]
        return {"role": "system", "content": "", "sections": sections, "toolsAdded": tools}

    def start(self):
        self.message(**self.setup())
        return self

    def user(self, words):
        return self.message("user", content=[text(words)])

    def reply(self, *content, size=1_000, usage=(), **fields):
        figures = {"input": size, "output": 20, "cacheRead": 0, "cacheWrite": 0, **dict(usage)}
        fields = MODEL | {"stopReason": "stop"} | fields
        return self.message(
            "assistant", content=list(content or [text("Done.")]), usage=figures, **fields
        )

    def result(self, id_, words, **fields):
        return self.message("toolResult", toolCallId=id_, content=[text(words)], **fields)

    def exchange(self, words, **fields):
        self.user(words)
        self.reply(**fields)
        return self

    def compact(self, first_kept, **fields):
        kept = {"firstKeptEntryId": first_kept}
        if self.version == 1:
            kept = {"firstKeptEntryIndex": int(first_kept[1:])}
        return self.add("compaction", summary="So far.", **kept, **fields)

    def write(self, folder):
        return write(folder, self.records, self.id)


def write(folder, records, id_="0199aaaa-session"):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"2026-10-01T09-00-00-000Z_{id_}.jsonl"
    path.write_bytes("".join(json.dumps(record) + "\n" for record in records).encode())
    return path


def busy(version=3, **model):
    """A log with every kind of entry that is sent."""
    log = Log(version=version)
    if version == 3:
        log.start()
    log.user("first")
    thinking = {"type": "thinking", "thinking": "Let me look.", "thinkingSignature": "c2ln"}
    log.reply(thinking, call("a", "read", path="cart.py"), call("b", "bash", command="ls"), **model)
    read = log.result("a", "total = 1\n")
    log.result("b", "cart.py\n")
    log.reply(size=1_200, **model)
    log.message("bashExecution", command="pwd", output="/work/shop", exitCode=0)
    second = log.user("second")
    log.reply(text("Half"), call("c", "bash"), size=1_300, stopReason="aborted", **model)
    if version == 3:
        log.add("context_edit", targetId=read, replacement={"content": "Cleared."})
        changed = {"project_context": files_section({"/work/shop/AGENTS.md": "Use cents.\n"})}
        log.message(
            "system", sections=changed, toolsRemoved=[tool("bash")], toolsAdded=[tool("ls")]
        )
    log.exchange("third", size=1_400, **model)
    extras = {"systemMessage": log.setup()} if version == 3 else {}
    log.compact(second, tokensBefore=1_420, usage={"input": 700, "output": 30}, **extras)
    log.add("custom_message", customType="note", content="A note.")
    return log.exchange("fourth", size=1_100, **model)


def sample(folder):
    return busy().write(folder)
