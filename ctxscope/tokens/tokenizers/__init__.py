"""This package holds the tokenizers, and chooses one for a model."""
