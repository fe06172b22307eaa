"""This module presents opencode to the rest of ctxscope."""

from ctxscope.agents.base import Agent

OPENCODE = Agent("opencode", None, None)
