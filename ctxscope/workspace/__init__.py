"""This package gives read-only views of a project's files."""
