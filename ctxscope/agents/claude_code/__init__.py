"""This package reads Claude Code's logs, and predicts what a new session would send."""
