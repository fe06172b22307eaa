"""Short ways to look at the document of a built log."""

import ctxscope
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import Call, ClaudeLog, tool, usage


def load(log, folder, **options):
    return ctxscope.load(log.write(folder / "session.jsonl"), **options)


def texts(document, kind):
    return [part.text for part in document.parts if part.kind == kind]


def only(document, **wanted):
    (part,) = [p for p in document.parts if all(getattr(p, k) == v for k, v in wanted.items())]
    return part


def busy_log(**options):
    """Four turns that use most kinds of record."""
    log = ClaudeLog(**options)
    log.prompt("Fix the totals. Never touch the lock file.")
    log.instructions({"CLAUDE.md": "# Shop\n\nUse tabs.\n\n## Tests\n\nRun make test.\n"})
    log.skill_listing({"deploy": "Ships the shop.", "review": "Reads a change."})
    log.prompt_snapshot(["Be brief."], [tool("Read", "Reads."), tool("mcp__db__query", "Asks.")])
    calls = [Call("Read", {"file_path": log.absolute("a.sql")}), Call("Bash", {"command": "ls"})]
    log.reply("Looking.", thinking="Start with SQL.", calls=calls, usage=usage(1_000))
    log.results("1\tSELECT 1;\n2\t", "a.sql\nb.py")
    log.nested_memory(".claude/rules/sql.md", "Always name columns.\n", ["**/*.sql"])
    log.read("b.py", "total = 1\n", usage=usage(400, cache_read=1_000))
    log.compaction(
        "The totals are being fixed.",
        preserved=log.last_round(),
        instructions={"CLAUDE.md": "# Shop\n\nUse tabs.\n\n## Tests\n\nRun make test.\n"},
    )
    log.file("a.sql", "SELECT 1;\n")
    log.reply("Fixed.", usage=usage(1_200))
    log.prompt("Thanks, now the taxes.")
    log.reply("On it.", usage=usage(50, cache_read=1_200))
    return log


def open_session(log, folder):
    """The session that analyses take."""
    return open_ref(str(log.write(folder / "session.jsonl")), Options()).session


def chat(*prompts, **options):
    """A log with one turn for each prompt."""
    log = ClaudeLog(**options)
    for prompt in prompts:
        say(log, prompt)
    return log


def say(log, prompt, size=5_000):
    log.prompt(prompt)
    return log.reply("Done.", usage=usage(size))
