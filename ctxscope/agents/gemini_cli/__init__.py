"""Gemini CLI: its session logs, its repo view and its compression."""
