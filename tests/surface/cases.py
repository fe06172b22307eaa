"""One small project, and a run of each command in it that together reach every JSON field."""

import json
import shlex

from fixtures.claude_log import ClaudeLog, usage
from tests.support import bodies
from tests.support.open_model import write_model
from tests.support.repositories import committed, git, write
from tests.support.running import run

SESSION = "5e551011"
_MONEY = "# Billing\n\nUse `Decimal` for money.\n\n## Tests\n\nRun `make check` before a commit.\n"
_CONFIG = """\
tokenizer = "o200k_base"
fail_on = ["broken-import"]

[[budget]]
measure = "startup"
max = 40
max_growth = 5

[[budget]]
measure = "file"
warn = 30

[[budget]]
measure = "worst-path"
max = 900

[[budget]]
measure = "present"
text = "Use Decimal for money"

[[budget]]
measure = "peak"
max = "50%"

[[budget]]
measure = "cost"
max = 100
"""
_BASE = {
    "CLAUDE.md": _MONEY,
    "AGENTS.md": _MONEY,
    ".claude/rules/sql.md": "---\npaths: db/**\n---\nNever select every column.\n",
    ".claude/skills/release/SKILL.md": "---\ndescription: Use when releasing.\n---\nTag it.\n",
    "db/schema.sql": "CREATE TABLE invoices (id serial PRIMARY KEY);\n",
    "ctxscope.toml": _CONFIG,
    "body.json": json.dumps(bodies.plain("abc")),
}
_CHANGE = {
    "CLAUDE.md": f"{_MONEY}\n## Style\n\nNever round before the invoice is issued.\n@gone.md\n",
    ".mcp.json": '{"mcpServers": {"metrics": {"command": "metrics"}}}',
}

REPORTS = {
    "show": "show demo@3",
    "show-session": f"show {SESSION}",
    "show-part": "show demo@3 --part CLAUDE.md",
    "show-repo": "show . --project-only --read db/schema.sql",
    "show-agents": "show . --project-only --agent all",
    "diff": "diff demo@2",
    "diff-cache-miss": f"diff {SESSION}",
    "diff-compaction": "diff demo@18",
    "diff-base": "diff --base main",
    "prompts": "prompts demo@20",
    "compaction": "compaction demo@20",
    "dilution": "dilution demo@20",
    "trace": "trace demo@20",
    "trace-sentence": "trace 'I run the database migrations' demo",
    "trace-file": f"trace app.py {SESSION}",
    "trace-near-miss": "trace 'I run teh database migrations' demo@3",
    "trace-not-loaded": "trace 'Never select every column' . --project-only",
    "advise": "advise demo",
    "advise-repo": "advise . --project-only --all",
    "advise-period": "advise --all-projects",
    "cost": "cost demo",
    "cost-by-kind": f"cost {SESSION} --by kind",
    "cost-by-prompt": "cost demo --by prompt",
    "cost-by-command": "cost demo --by command",
    "cost-by-file": "cost demo --by file",
    "cost-by-skill": "cost demo --by skill",
    "cost-period": "cost --all-projects --by session",
    "cost-what-if": "cost demo --cap-output 500",
}
"""These take --json and --markdown."""

OTHERS = {
    "show-text": f"show {SESSION} --text",
    "default": SESSION,
    "turns": "turns demo",
    "turns-count": f"turns {SESSION} --count",
    "sessions": "sessions --all",
    "doctor": "doctor",
    "check": "check --base main",
    "history": "history",
    "mcp": "mcp",
    "check-log": "check demo",
    "handoff": "handoff demo",
    "cat": f"cat {SESSION}",
    "cat-template": "cat body.json --format template --tokenizer model",
    "tokens": "tokens CLAUDE.md AGENTS.md --split",
}
"""These take --json."""

JSON_CASES = {name: f"{line} --json" for name, line in (REPORTS | OTHERS).items()}
MARKDOWN_CASES = {name: f"{line} --markdown" for name, line in REPORTS.items()} | {
    "check": "check --base main --format markdown",
    "turns": f"turns {SESSION} --markdown",
}
TEXT_CASES = (
    REPORTS
    | OTHERS
    | {
        "cat-request": f"cat {SESSION} --format request",
        "cost-csv": "cost demo --by file --csv",
        "check-github": "check --base main --format github",
        "turns-by-prompt": "turns demo --by-prompt",
        "report": "report demo -o demo.html",
        "hook": "hook --preview demo",
        "init": "init --update",
        "statusline": "statusline demo",
    }
)


class Project:
    """A repository with a change on a branch, and a session with a subagent in its user's home."""

    def __init__(self, root, home):
        self._root, self._home = root, home
        committed(root, _BASE)
        git(root, "switch", "-c", "change")
        write(root, _CHANGE)
        write_model(root / "model")
        _install_session(home)

    def run(self, line):
        """Run a command line, with placeholders for the folders that differ between machines."""
        ran = run(*shlex.split(line), cwd=self._root, env={"COLUMNS": "80"})
        for folder, name in ((self._root, "PROJECT"), (self._home, "HOME")):
            ran.out, ran.err = (text.replace(str(folder), name) for text in (ran.out, ran.err))
        return ran


def _install_session(home):
    log = ClaudeLog()
    log.instructions({"CLAUDE.md": _MONEY})
    log.prompt("Never deploy on a Friday. What does app.py do?")
    log.read("app.py", "print('billing')\n", usage=usage(10, cache_write=20_000))
    log.reply("It prints a word.", usage=usage(10, cache_read=20_000, cache_write=90))
    log.wait(3_600)
    log.prompt("Thanks.")
    log.reply("Glad to help.", usage=usage(10, cache_write=20_110))
    path = log.install(home)

    subagent = ClaudeLog(isSidechain=True, agentId="a1")
    subagent.prompt("List the tests.")
    subagent.reply("There are none.", usage=usage(900))
    subagent.write(path.with_suffix("") / "subagents" / "agent-a1.jsonl")
