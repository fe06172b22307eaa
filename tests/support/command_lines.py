"""Command lines as the manual and the help write them."""

import shlex
from itertools import takewhile

from ctxscope.cli.main import cli


def words_of(line):
    """The arguments that a line of shell gives to ctxscope, or None if it does not run it."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = ["|", *lexer]
    for at, word in enumerate(words[1:]):
        if word == "ctxscope" and words[at] in ("|", "&&", ";"):
            return list(takewhile(lambda each: each.strip("|&;<>"), words[at + 2 :]))
    return None


def parse(words):
    """The name of the command that would run. Raises if it would refuse its arguments."""
    if not words:
        return ""
    context = cli.make_context("ctxscope", list(words))
    name, command, arguments = cli.resolve_command(context, list(words))
    command.make_context(name, arguments, parent=context)
    return name
