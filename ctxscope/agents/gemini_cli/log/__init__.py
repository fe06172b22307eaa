"""This package reads a Gemini CLI log, and rebuilds each request from it."""
