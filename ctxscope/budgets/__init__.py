"""This package measures each budget of the config, and gives the verdicts."""
