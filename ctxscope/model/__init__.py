"""This package holds the frozen value types and errors. It imports no other ctxscope package."""
