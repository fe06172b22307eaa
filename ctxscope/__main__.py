"""`python -m ctxscope`."""

from ctxscope.cli.main import main

main()
