"""This package reads request bodies in any provider's format, from a file or from memory."""
