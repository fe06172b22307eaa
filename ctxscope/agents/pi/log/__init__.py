"""This package reads a pi log, and rebuilds each request from it."""
