"""This package turns results into text, Markdown and JSON."""
