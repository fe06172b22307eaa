"""Cursor, as the rest of ctxscope sees it. Its chats are not read."""

from pathlib import Path

from ctxscope.agents.planning import Plan
from ctxscope.agents.protocol import Agent
from ctxscope.workspace.tree import Tree


class _Planner:
    default_model = "auto"

    def is_set_up(self, tree: Tree, directory: Path) -> bool:
        return tree.has_on_the_way(directory, ".cursor/rules", ".cursorrules")

    def plan(self, tree: Tree, directory: Path, model: str) -> Plan:
        from ctxscope.agents.cursor.plan import CursorPlan

        return CursorPlan(tree, directory, model)


CURSOR = Agent("cursor", None, _Planner())
