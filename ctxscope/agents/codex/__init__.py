"""This package reads Codex CLI's logs, called rollouts, and predicts what it loads."""
