"""This package predicts a session from a project's files."""
