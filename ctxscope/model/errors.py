"""The errors a user can cause. Each message says what is wrong, where, and how to go on."""


class CtxscopeError(Exception):
    """Bad input or usage. The command line prints the message and exits 2."""
