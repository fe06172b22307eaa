"""This package reads pi's logs, and predicts its first request."""
