"""This package reads opencode's logs, and predicts its first request."""
