"""Codex CLI: its rollouts, the requests they stand for, and what it loads."""
