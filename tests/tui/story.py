"""A short real log in which a typed rule is dropped, and a project, with one fixed tokenizer."""

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, tool, usage

PLAIN_COUNT = Options(tokenizer="o200k_base")
LOST = "Never touch the database migrations."
AT_RISK = "Always run the linter before a commit."
NEAREST = "The user looks after the database migrations."
NOTES = "# Billing\n\n- Never use floats for money.\n"
CODE = "\n".join(f"total_{n} = price_{n} * quantity_{n}" for n in range(150))


def story(folder, *, notes=NOTES, first_turn_only=False, name="story"):
    """Turn 3 follows an hour's pause, and turn 4 a compaction."""
    log = ClaudeLog()
    log.title("Fix the invoices")
    log.prompt_snapshot(["You write code."], [tool("Read", "Reads a file.")])
    log.instructions({"CLAUDE.md": notes})
    log.prompt(f"Fix the invoice totals. {LOST}")
    if first_turn_only:
        log.reply("Done.")
    else:
        _go_on(log, notes)
    return open_ref(str(log.write(folder / f"{name}.jsonl")), PLAIN_COUNT).session


def project(folder):
    """It has a scoped rule, a broken import and an MCP server."""
    files = {
        "CLAUDE.md": NOTES.replace("- Never", "- See @gone.md. Never"),
        ".claude/rules/api.md": '---\npaths: ["api/*.py"]\n---\nAlways check the request body.\n',
        ".mcp.json": '{"mcpServers": {"ledger": {"command": "ledger"}}}',
        "README.md": "A shop.\n",
        "api/cart.py": CODE,
    }
    for name, text in files.items():
        (folder / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "shop" / name).write_bytes(text.encode())
    return folder / "shop"


def _go_on(log, notes):
    log.read("src/totals.py", CODE, usage=usage(0, cache_write=900))
    log.reply("Fixed.", usage=usage(0, cache_read=900, cache_write=2600))
    log.wait(3600)
    log.prompt("Now the tax.")
    log.read("src/tax.py", CODE, usage=usage(0, cache_write=3550))
    log.compaction(f"The totals are fixed. {NEAREST}", instructions={"CLAUDE.md": notes})
    log.prompt(f"Carry on. {AT_RISK}")
    log.read("src/tax.py", CODE, offset=40, usage=usage(0, cache_write=1000))
    log.reply("The tax is fixed.", usage=usage(0, cache_read=1000, cache_write=2600))
