"""This package reads a Claude Code log, and rebuilds each request from it."""
