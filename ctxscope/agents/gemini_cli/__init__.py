"""This package reads Gemini CLI's logs, and predicts what it loads and compresses."""
