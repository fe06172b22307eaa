"""Each coding agent has a package here, which subclasses the types in `base` and `planning`."""
