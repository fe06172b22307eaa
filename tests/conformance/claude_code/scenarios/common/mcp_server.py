"""An MCP server on standard input, with long instructions, a small tool and a large one."""

import json
import sys

TOOLS = [
    {
        "name": name,
        "description": f"MARK<mcp-{name}> " + "d" * size,
        "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}},
    }
    for name, size in (("small", 10), ("large", 9000))
]


def answer(method, params):
    if method == "initialize":
        result = {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tiny", "version": "1"},
            "instructions": "MARK<mcp-instructions> " + "i" * 9000,
        }
    elif method == "tools/list":
        result = {"tools": TOOLS}
    elif method == "tools/call":
        text = "mcp result\n" * params["arguments"].get("n", 1)
        result = {"content": [{"type": "text", "text": text}]}
    else:
        return {"error": {"code": -32601, "message": "unknown"}}
    return {"result": result}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
