"""This package is the full-screen view, which is built on Textual."""
