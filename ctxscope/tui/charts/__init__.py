"""Strips and curves, each drawn from one result as lines of text."""
