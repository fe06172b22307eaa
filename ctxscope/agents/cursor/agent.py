"""This module presents Cursor to the rest of ctxscope. Its chats are not read."""

from pathlib import Path

from ctxscope.agents.base import Agent
from ctxscope.agents.planning import Assumptions, Plan, Planner
from ctxscope.model.profile import AgentProfile
from ctxscope.workspace.tree import Tree


class _Planner(Planner):
    marker_files = (".cursor/rules", ".cursorrules")
    other_files = (".cursor/mcp.json",)
    default_model = "auto"

    def plan(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> Plan:
        from ctxscope.agents.cursor.plan import CursorPlan

        return CursorPlan(tree, directory, model)


CURSOR = Agent("cursor", None, _Planner(), AgentProfile(scoped_file="AGENTS.md"))
