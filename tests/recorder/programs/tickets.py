"""An MCP server on standard input and output, which knows one ticket."""

import json
import sys


def result_of(method, params):
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tickets", "version": "1"},
        }
    if method == "tools/list":
        tool = {"name": "get", "description": "Get a ticket", "inputSchema": {"type": "object"}}
        return {"tools": [tool]}
    if method == "tools/call":
        is_known = params["arguments"]["id"] == "T-1"
        words = "The total is a cent short" if is_known else "No such ticket"
        return {"content": [{"type": "text", "text": words}], "isError": not is_known}
    return {}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = result_of(message["method"], message.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
