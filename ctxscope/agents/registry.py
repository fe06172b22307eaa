"""This module lists the agents that ctxscope knows. The first is the default."""

from ctxscope.agents.base import Agent, LogStore
from ctxscope.agents.claude_code.agent import CLAUDE_CODE
from ctxscope.agents.codex.agent import CODEX
from ctxscope.agents.copilot.agent import COPILOT
from ctxscope.agents.cursor.agent import CURSOR
from ctxscope.agents.gemini_cli.agent import GEMINI_CLI
from ctxscope.agents.opencode.agent import OPENCODE
from ctxscope.agents.pi.agent import PI
from ctxscope.agents.request.agent import REQUEST
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.usage import Prices, Usage

AGENTS: tuple[Agent, ...] = (CLAUDE_CODE, CODEX, GEMINI_CLI, CURSOR, OPENCODE, PI, COPILOT, REQUEST)
DEFAULT_MODEL = next(agent.planner.default_model for agent in AGENTS if agent.planner)


def agents(name: str | None = None) -> tuple[Agent, ...]:
    """Return the agent with this name, or all of them."""
    chosen = tuple(agent for agent in AGENTS if name is None or agent.name == name.lower())
    if not chosen:
        known = ", ".join(agent.name for agent in AGENTS)
        raise CtxscopeError(f"unknown agent {name!r}; choose from {known}")
    return chosen


def unlisted_prices(usage: Usage) -> Prices | None:
    """Ask every agent, since `--model` can name another's model."""
    known = (agent.unlisted_prices(usage) for agent in AGENTS if agent.unlisted_prices)
    return next(filter(None, known), None)


def stores(name: str | None = None) -> dict[str, LogStore]:
    """Return the log stores of those agents that write logs, by name."""
    return {agent.name: agent.logs for agent in agents(name) if agent.logs}
