"""This package works out what a new Claude Code session would send, from the files alone."""
