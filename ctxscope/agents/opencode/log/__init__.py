"""This package reads the sessions in opencode's database."""
