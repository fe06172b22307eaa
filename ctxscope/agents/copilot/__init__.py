"""This package reads copilot's logs, and predicts its first request."""
