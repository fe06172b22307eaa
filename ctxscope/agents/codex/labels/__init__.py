"""This package gives each piece of a Codex request its kind, origin and label."""
