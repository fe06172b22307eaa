"""This package predicts the first request that pi would send from a directory."""
