"""Resolves a reference to a source, and turns its segments into documents."""
