"""Measures the wording that older clients send for each kind of attachment, and writes its sizes.

    python -m tests.conformance.claude_code.measure_reminders VERSION=CLIENT ...

CLIENT is a release's `cli.js` or native `claude`. Each resumes a log that holds one attachment of
every kind, each after a tool result of its own, and the mock records what it makes of them.
"""

import json
import sys
import tempfile
from pathlib import Path

from ctxscope.agents.claude_code.log import attachment_text, unlogged_reminders
from ctxscope.agents.versions import numbers
from ctxscope.tokens.tokenizers.select import by_name
from ctxscope.wire.anthropic import blocks
from fixtures.claude_log import ClaudeLog, usage
from tests.conformance.rig.recording import Recorder
from tests.conformance.rig.sandbox import CLIENT, ROOT

SAMPLES = json.loads(Path(__file__).with_name("reminder_samples.json").read_text())
MODELS = ("claude-sonnet-4-5", "claude-opus-4-8")
TOKENIZERS = [by_name("claude-3.0"), by_name("claude-4.8")]
RESULT = "result"


def scenario(version):
    files = {str(CLIENT.relative_to(ROOT).with_name("package.json")): {"json": {"type": "module"}}}
    runs = []
    for number, model in enumerate(MODELS):
        session = f"5e551011-0000-4000-8000-00000000000{number}"
        log = ClaudeLog(version=version, model=model, cwd="/mnt/code/repo", session_id=session)
        log.prompt("Start.")
        for sample in SAMPLES:
            log.call("Bash", {"command": "true"}, RESULT, usage=usage(100))
            log.attachment(sample)
        log.reply("Done.", usage=usage(100))
        files[f"home/.claude/projects/-mnt-code-repo/{session}.jsonl"] = log.text()
        runs.append({"prompts": ["Go on."], "args": ["--resume", session, "--model", model]})
    env = {"CLAUDE_CODE_ENABLE_TASKS": "1"}
    return {"args": [], "env": env, "files": files, "runs": runs, "requests": len(runs)}


def after_each_call(request):
    """For each sample: the texts that follow its result, whether they are in it, and their role."""
    groups = []
    for message in request["messages"]:
        if message["role"] == "assistant":
            groups.append([])
        elif groups:
            groups[-1].append(message)
    for messages in groups[: len(SAMPLES)]:
        result, *beside = (block for message in messages for block in blocks(message["content"]))
        folded = "".join(block.get("text", "") for block in blocks(result["content"]))
        folded = folded.removeprefix(RESULT).strip()
        texts = [folded, *(block.get("text", "") for block in beside)]
        yield "\n\n".join(filter(None, texts)).strip(), bool(folded), messages[-1]["role"]


def measure(version, client, folder):
    file = folder / f"client-{version.replace('.', '-')}.json"
    file.write_text(json.dumps(scenario(version)))
    recording = Recorder("tests.conformance.claude_code.record", client, folder)(file)
    requests = [
        body for body in recording.requests.values() if len(body["messages"]) > len(SAMPLES)
    ]
    older, newer = (after_each_call(requests[at]) for at in (0, -1))
    for sample, (sent, is_folded, _), (*_, role) in zip(SAMPLES, older, newer, strict=True):
        ours = "\n\n".join(map(attachment_text.wrapped, unlogged_reminders.stand_in(sample)))
        sizes = [each.count_embedded(sent) - each.count_embedded(ours) for each in TOKENIZERS]
        if sent:
            yield unlogged_reminders.variant(sample), [*sizes, is_folded, role == "system"]


def main(arguments):
    clients = dict(argument.split("=", 1) for argument in arguments)
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        for version in sorted(clients, key=numbers):
            for name, row in measure(version, Path(clients[version]).resolve(), Path(folder)):
                rows = table.setdefault(name, [])
                if not rows or rows[-1][1:] != row:
                    rows.append([version, *row])
    lines = (f" {json.dumps(name)}: {json.dumps(rows)}" for name, rows in sorted(table.items()))
    unlogged_reminders.SIZES_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
