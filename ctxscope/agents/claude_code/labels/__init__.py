"""This package gives each piece of a request its kind, origin and label."""
