"""The agents that ctxscope knows. The first is the default."""

from ctxscope.agents.claude_code.agent import ClaudeCode
from ctxscope.agents.protocol import Agent
from ctxscope.model.errors import CtxscopeError

AGENTS: tuple[Agent, ...] = (ClaudeCode(),)
DEFAULT_MODEL = AGENTS[0].default_model


def agents(name: str | None = None) -> tuple[Agent, ...]:
    """The agent with this name, or all of them."""
    chosen = tuple(agent for agent in AGENTS if name is None or agent.name == name.lower())
    if not chosen:
        known = ", ".join(agent.name for agent in AGENTS)
        raise CtxscopeError(f"unknown agent {name!r}; choose from {known}")
    return chosen
