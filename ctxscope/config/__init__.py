"""This package finds, validates and describes the config file."""
