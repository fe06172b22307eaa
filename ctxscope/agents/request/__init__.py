"""This package reads any program's requests: bodies, pairs, HAR files and traces."""
