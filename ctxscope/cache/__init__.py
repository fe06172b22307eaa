"""This package keeps on disk what ctxscope can always work out again."""
