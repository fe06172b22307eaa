"""This package labels the pieces of a request."""
