"""This package reads a Codex rollout, and rebuilds each request from it."""
