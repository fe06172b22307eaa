"""This package follows a sentence or a file through a session."""
