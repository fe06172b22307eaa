"""This package is the command line. It parses arguments, and turns errors into exit codes."""
