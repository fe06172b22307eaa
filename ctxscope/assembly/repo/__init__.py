"""This package builds the repo view, which predicts a new session's first request."""
