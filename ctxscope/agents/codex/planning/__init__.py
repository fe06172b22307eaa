"""This package works out what a new Codex session would send, from the files alone."""
