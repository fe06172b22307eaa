"""This builds Codex rollouts, record by record."""

import json

FIRST, SECOND = (f"0000000{n}-0000-7000-8000-00000000000{n}" for n in (1, 2))


class Rollout:
    """This writes a rollout as clients did before they labelled their items."""

    def __init__(self, thread=FIRST, cwd="/work", **meta):
        self.thread, self.records, self.total = thread, [], 0
        self.add(
            "session_meta", id=thread, cwd=str(cwd), base_instructions={"text": "Be brief."}, **meta
        )
        self.add("event_msg", type="task_started", model_context_window=258_400)
        self.add("turn_context", model="gpt-5.4")

    def add(self, kind, **payload):
        self.records.append({"timestamp": "2026-09-14T09:00:00Z", "type": kind, "payload": payload})

    def say(self, role, text):
        self.add(
            "response_item",
            type="message",
            role=role,
            content=[{"type": "input_text", "text": text}],
        )

    def count(self, size, reasoning=0):
        self.total += size
        last = {
            "input_tokens": size,
            "cached_input_tokens": size // 2,
            "reasoning_output_tokens": reasoning,
        }
        info = {"last_token_usage": last, "total_token_usage": {"input_tokens": self.total}}
        for _ in range(2):  # The client repeats it.
            self.add("event_msg", type="token_count", info=info)

    def exchange(self, prompt, size):
        self.say("user", prompt)
        self.say("assistant", "Done.")
        self.count(size)
        self.add("event_msg", type="task_complete")
        return self

    def run(self, command, output, size):
        call = {"call_id": f"call{len(self.records)}"}
        self.add("response_item", type="reasoning", encrypted_content="x" * 900)
        self.add(
            "response_item",
            type="function_call",
            name="exec_command",
            arguments=json.dumps({"cmd": command}),
            **call,
        )
        self.add("response_item", type="function_call_output", output=output, **call)
        self.count(size, reasoning=300)

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"rollout-2026-09-14T09-00-00-{self.thread}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return path
