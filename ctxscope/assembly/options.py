"""A user can override these when opening a source."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ctxscope.agents.planning import Assumptions
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import Progress, no_progress
from ctxscope.model.usage import TOKEN_RATES
from ctxscope.workspace.tree import Tree

_NO_ASSUMPTIONS = Assumptions()


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    agent: str | None = None
    model: str | None = None
    window: int | None = None
    tokenizer: str | None = None
    prices: Mapping[str, float] = field(default_factory=dict)
    """These are dollars for a million tokens, keyed by the names in `TOKEN_RATES`."""
    read_tools: tuple[str, ...] = ()
    """The user's own agent reads files with these tools."""
    progress: Progress = no_progress
    reads: tuple[str, ...] = ()
    prompt: str | None = None
    revision: str | None = None
    project_only: bool = False
    assumptions: Assumptions = _NO_ASSUMPTIONS
    mcp_snapshot: str | None = None
    """This file of the project holds the sizes of its MCP servers."""
    is_gate: bool = False
    """A repo view then reads a full checkout, and none of this machine's logs."""
    sizes_only: bool = False
    """Skip computing `Part.entered` across compactions, which is faster."""

    @property
    def shapes_a_repo_view(self) -> bool:
        return bool(self.reads or self.prompt or self.revision or self.project_only)

    def tree_around(self, directory: Path) -> Tree:
        return Tree.around(
            directory, revision=self.revision, project_only=self.project_only, is_full=self.is_gate
        )

    def __post_init__(self) -> None:
        if self.window is not None and self.window < 1:
            raise CtxscopeError(f"a window holds at least one token, not {self.window}")
        for key, dollars in self.prices.items():
            rate = key.rpartition(":")[2]
            if rate not in TOKEN_RATES:
                raise CtxscopeError(f"unknown price {rate!r}; choose from {', '.join(TOKEN_RATES)}")
            if not 0 <= dollars < math.inf:
                raise CtxscopeError(f"the {rate} price must be 0 or more dollars, not {dollars}")
