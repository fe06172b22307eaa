"""This module presents pi to the rest of ctxscope."""

from ctxscope.agents.base import Agent

PI = Agent("pi", None, None)
