"""This package reads GitHub Copilot CLI's logs, and predicts its first request."""
