"""This module presents copilot to the rest of ctxscope."""

from ctxscope.agents.base import Agent

COPILOT = Agent("copilot", None, None)
