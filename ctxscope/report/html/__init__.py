"""This package writes a session or a period as one HTML page."""
