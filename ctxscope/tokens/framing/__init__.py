"""Framing is the tokens that a provider adds around each message, call and result."""
