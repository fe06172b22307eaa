"""This package follows every message that the user typed. It judges none, so any language works."""
