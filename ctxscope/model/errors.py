"""A user can cause these errors. Each message says what is wrong, where, and how to go on."""


class CtxscopeError(Exception):
    """The input or usage is bad. The command line prints the message and exits with 2."""
