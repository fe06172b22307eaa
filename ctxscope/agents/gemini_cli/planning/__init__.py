"""This package works out what a new Gemini CLI session would send, from the files alone."""
