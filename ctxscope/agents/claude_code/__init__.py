"""Claude Code: its logs, the requests they stand for, and its limits."""
