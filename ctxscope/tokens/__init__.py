"""This package counts and prices tokens. It knows providers, and no agents."""
