"""Tokenizers, provider framing, the model catalog and the count cache."""
