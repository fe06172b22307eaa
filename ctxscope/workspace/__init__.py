"""Read-only views of a project's files."""
