"""What ctxscope keeps between runs. None of it is conversation text."""
