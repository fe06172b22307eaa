"""Frozen value types and errors. Imports nothing else of ctxscope."""
