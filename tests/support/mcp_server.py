"""An MCP server on standard input. Its argument is how many tools it has, or how it misbehaves."""

import json
import sys
import time
from pathlib import Path

mode = sys.argv[1]
Path("started").touch()
if mode == "crash":
    sys.exit("the password is hunter2")
if mode == "hang":
    time.sleep(600)
while mode == "flood":
    sys.stdout.write("x" * 65536)


def answer(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "test", "version": "1"},
            "instructions": "Ask before you drop a table.",
        }
    page = int(params.get("cursor") or 0)
    tool = {"name": f"tool{page}", "description": "word " * 200, "inputSchema": {"type": "object"}}
    is_last = mode != "endless" and page + 1 == int(mode)
    return {"tools": [tool]} | ({} if is_last else {"nextCursor": str(page + 1)})


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = {"error": {"code": -32601, "message": "unknown"}}
        if request["method"] in ("initialize", "tools/list"):
            reply = {"result": answer(request["method"], request.get("params") or {})}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
