"""The verdicts of a check, for a terminal, a script, a CI log and a pull request."""
