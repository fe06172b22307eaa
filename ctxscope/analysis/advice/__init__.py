"""This package finds waste and set-up faults, each with its evidence, its cost and a fix."""
