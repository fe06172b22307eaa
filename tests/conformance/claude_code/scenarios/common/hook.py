"""A hook for every event, which adds marked context wherever the client takes some."""

import json
import sys

TAKE_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart")

event = json.load(sys.stdin)
name = event["hook_event_name"]
if name in TAKE_CONTEXT:
    # Past 10,000 characters the client sends a preview instead.
    padding = "h" * 12000 if "BIGHOOK" in event.get("prompt", "") else ""
    output = {"hookEventName": name, "additionalContext": f"MARK<hook-{name}>{padding}"}
    print(json.dumps({"hookSpecificOutput": output}))
