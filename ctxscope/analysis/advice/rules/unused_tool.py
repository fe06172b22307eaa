"""`unused-tool` reports MCP tools whose definitions were sent, and that were never called."""

from collections.abc import Iterator, Sequence

from ctxscope.analysis.advice.carry_cost import CarryCost, full_spans, turns_in
from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.model.segment import BlockType, ToolCall

_SMALLEST_SERVER = 500
_SMALLEST_REST_OF_A_SERVER = 2_000
_FEWEST_REQUESTS = 3


def unused_tool(
    lifetimes: Sequence[PartLifetime], carry_cost: CarryCost, last_calls: Sequence[ToolCall]
) -> Iterator[Finding]:
    """The last reply made `last_calls`, which no request holds yet."""
    servers: dict[str, dict[str, list[PartLifetime]]] = {}
    called = {call.tool for call in last_calls}
    for lifetime in lifetimes:
        if lifetime.call and lifetime.call.server and lifetime.block_type is BlockType.SCHEMA:
            servers.setdefault(lifetime.call.server, {}).setdefault(lifetime.call.tool, []).append(
                lifetime
            )
        elif lifetime.call and lifetime.block_type is BlockType.CALL:
            called.add(lifetime.call.tool)
    for server, tools in servers.items():
        idle = [tool for tool in tools if tool not in called]
        spans = full_spans([lifetime for tool in idle for lifetime in tools[tool]])
        tokens = sum(tools[tool][-1].tokens for tool in idle)
        is_idle = len(idle) == len(tools)
        floor = _SMALLEST_SERVER if is_idle else _SMALLEST_REST_OF_A_SERVER
        if tokens < floor or turns_in(spans) < _FEWEST_REQUESTS:
            continue
        yield carry_cost.finding(
            "unused-tool",
            spans,
            f"MCP server {server}: {len(idle)} of {len(tools)} tools sent and never called",
            "Turn the server off where this kind of work doesn't need it."
            if is_idle
            else "Enable only the tools you use, if the server or the agent allows it.",
            evidence=", ".join(idle),
            severity=Severity.WARNING if is_idle else Severity.NOTE,
        )
