"""Builds Copilot CLI logs, event by event."""

import hashlib
import json

SESSION = "5eed0000-0000-4000-8000-000000000001"
CWD = "/work/shop"
SYSTEM_PROMPT = (
    "You help with code.\n<tools>\nUse them.\n</tools>\n\n{}\n<system_notifications>\nEnd."
)
TOOL_TOKENS = 3_000


def tagged(*texts):
    return "\n\n".join(f"<custom_instruction>\n{text}\n</custom_instruction>" for text in texts)


class Events:
    """Each method adds events and returns the log. `agent` names the subagent that they are for."""

    def __init__(self, cwd=CWD, instructions=None, session=SESSION, model="gpt-4.1"):
        self.records = []
        self.agent = None
        self.model = model
        self.session = session
        self.size = 4_000
        self.add(
            "session.start",
            sessionId=session,
            copilotVersion="1.0.102",
            startTime="2026-03-01T10:00:00Z",
            selectedModel=model,
            context={"cwd": str(cwd), "gitRoot": str(cwd), "branch": "main"},
        )
        text = tagged("Never log card numbers.\n") if instructions is None else instructions
        self.add("system.message", role="system", content=SYSTEM_PROMPT.format(text))

    def add(self, type_, **data):
        minutes, seconds = divmod(len(self.records) % 3600, 60)
        event = {"type": type_, "data": data, "id": f"e{len(self.records)}"}
        event["timestamp"] = f"2026-03-01T10:{minutes:02}:{seconds:02}Z"
        self.records.append(event | ({"agentId": self.agent} if self.agent else {}))
        return self

    def prompt(self, text, sent=None, **data):
        sent = f"<current_datetime>2026-03-01</current_datetime>\n\n{sent or text}"
        return self.add("user.message", content=text, transformedContent=sent, **data)

    def reply(self, text="Done.", *calls, usage=(), **data):
        self.size += 100
        figures = {
            "model": self.model,
            "inputTokens": self.size,
            "outputTokens": 10,
            "maxPromptTokens": 100_000,
            "availableToolCount": 12,
            "toolTokenCount": TOOL_TOKENS,
            "accounting": {"sourceSessionId": self.session},
        }
        self.add("session.usage_record", usage=figures | dict(usage))
        return self.add("assistant.message", content=text, toolRequests=list(calls), **data)

    def exchange(self, text, **more):
        return self.prompt(text).reply(**more)

    def result(self, id_, text):
        return self.add(
            "tool.execution_complete", toolCallId=id_, success=True, result={"content": text}
        )

    def use(self, tool, result="ok", **arguments):
        id_ = f"call-{len(self.records)}"
        return self.reply("", call(id_, tool, **arguments)).result(id_, result)

    def read(self, path, text, *discovered):
        self.use("view", text, path=path)
        for source in discovered:
            kind = {"type": "instruction_discovered", "sourcePath": source}
            self.add("system.notification", content=f"Discovered {source}", kind=kind)
        return self

    def skill(self, name, body):
        self.use("skill", "Loaded.", skill=name)
        path = f"{CWD}/.github/skills/{name}/SKILL.md"
        self.add("skill.invoked", name=name, path=path, content=body)
        return self.add(
            "skill.context_delivered_ref",
            source=f"skill-{name}",
            contentId=f"sha256:{hashlib.sha256(body.encode()).hexdigest()}",
            prefix=f'<skill-context name="{name}">\n',
            suffix="\n</skill-context>",
        )

    def subagent(self, name, task):
        id_, parent = f"call-{name}", self.agent
        self.reply("", call(id_, "task", agent_type="explore", description=name, prompt=task))
        self.agent = name
        self.add("subagent.started", toolCallId=id_, agentName="explore")
        self.prompt(task, source=f"agent-{self.session}").reply("Found it.")
        self.agent = parent
        return self.result(id_, "Found it.")

    def resume(self):
        return self.add("session.shutdown").add("session.resume")

    def start_compaction(self, trigger="manual", **data):
        return self.add("session.compaction_start", trigger=trigger, **data)

    def end_compaction(self, trigger="manual"):
        self.size = 4_000
        return self.add(
            "session.compaction_complete",
            success=True,
            trigger=trigger,
            summaryContent="So far.",
            compactionTokensUsed={"inputTokens": 5_000, "outputTokens": 200},
        )

    def compact(self):
        return self.start_compaction().end_compaction()

    def write(self, home):
        return write(home, self.records, self.session)


def call(id_, tool, **arguments):
    return {"toolCallId": id_, "name": tool, "arguments": arguments}


def write(home, records, session=SESSION):
    path = home / ".copilot/session-state" / session / "events.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return path


def busy():
    log = (
        Events().prompt("Fix the cart.").read(f"{CWD}/src/cart.py", "total = 1\n", "src/AGENTS.md")
    )
    log.skill("release", "Tag it.\n").subagent("scout", "Find the tests.")
    log.reply("Fixed.", reasoningText="That was all.").resume().prompt("Run the tests.")
    log.use("sql", query="INSERT INTO todos (id, title) VALUES ('a', 'Test')")
    log.start_compaction("threshold", currentTokens=80_100).use(
        "bash", "3 passed", command="pytest"
    )
    log.end_compaction("threshold").use("bash", "clean", command="git status")
    return log.add("session.truncation", messagesRemovedDuringTruncation=2).reply().exchange("Bye.")


def sample(folder):
    return busy().write(folder)
