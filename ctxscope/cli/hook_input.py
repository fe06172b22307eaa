"""This module reads the JSON that an agent passes to a command that it runs."""

import sys

from ctxscope.agents import registry
from ctxscope.agents.base import HookInput
from ctxscope.model.errors import CtxscopeError
from ctxscope.wire.json_values import as_object, parse


def from_standard_input() -> HookInput:
    if sys.stdin.isatty():
        raise CtxscopeError("an agent runs this, with its JSON on standard input; see --help")
    try:
        given = as_object(parse(sys.stdin.buffer.read()))
    except ValueError:
        given = {}
    events = (agent.read_hook_input(given) for agent in registry.AGENTS if agent.read_hook_input)
    if event := next(filter(None, events), None):
        return event
    raise CtxscopeError("standard input is not an agent's JSON that names a log")
