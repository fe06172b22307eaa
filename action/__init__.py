"""This package is the GitHub Action's script. It is not part of the installed program."""
