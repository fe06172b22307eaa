"""A small made-up project, for the picture of the repo view."""

from pathlib import Path

_NOTES = """\
# Billing service

Run `make check` before each commit. See @docs/releasing.md for releases.

## Money

- Never use floats for money; use `Decimal`.
- Round half to even, and only when an invoice is issued.
"""
_API_RULE = """\
---
paths: ["src/api/**/*.py"]
---
# API handlers

- Validate every request body with its schema before using it.
- Return errors as `{"code", "message"}`, never a traceback.
- A handler that charges a card must take an idempotency key.
"""
_MIGRATION_RULE = """\
---
paths: ["migrations/**"]
---
Never edit a migration that has been released. Add a new one, with its rollback.
"""
_SKILL = """\
---
name: refund
description: Use when a customer is to be refunded, in whole or in part.
---
1. Find the invoice and its charge.
2. Issue a credit note for the amount.
3. Refund the charge, quoting the credit note's number.
"""
_HANDLER = '''\
def get_{name}(request):
    """Return one {name} of the signed-in customer."""
    found = store.{name}s.get(request.customer, request.params["id"])
    return respond(found) if found else error("not_found", "No such {name}")

'''
FILES = {
    "CLAUDE.md": _NOTES,
    ".claude/rules/api.md": _API_RULE,
    ".claude/rules/migrations.md": _MIGRATION_RULE,
    ".claude/skills/refund/SKILL.md": _SKILL,
    ".mcp.json": '{"mcpServers": {"ledger": {"command": "ledger-mcp"}}}\n',
    "migrations/0001_invoices.sql": "CREATE TABLE invoices (id serial PRIMARY KEY);\n",
    "src/api/CLAUDE.md": "Every route needs a test in `tests/api`, named after it.\n",
    "src/api/invoices.py": "".join(
        _HANDLER.format(name=name) for name in ("invoice", "charge", "refund", "receipt")
    ),
}


def write_project(root: Path) -> Path:
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root
