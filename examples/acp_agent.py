"""A scripted agent that speaks ACP, on the standard library alone. Try it with:

    agentbench run --task mcp.file_organise --agent-acp "python3 {work_dir}/examples/acp_agent.py"

It lists the tools of any task, and solves mcp.file_organise. It asks for the tools
over stdio, or with --http over HTTP.
"""

from __future__ import annotations

import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

MAX_TRIES = 8
request_ids = itertools.count(1)


def request(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "id": next(request_ids), "method": method, "params": params}


def send(message: Json) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask_tools(server: Json, method: str, params: Json) -> Any:
    """Make one MCP request. agentbench's server keeps the state, and needs no handshake."""
    message = json.dumps(request(method, params)).encode()
    if server.get("type") == "http":
        address = urlsplit(server["url"])
        connection = HTTPConnection(address.netloc)
        connection.request("POST", address.path, message, {"Content-Type": "application/json"})
        reply = connection.getresponse().read()
    else:
        reply = subprocess.check_output([server["command"], *server["args"]], input=message)
    return json.loads(reply)["result"]


def planned_moves(workspace: Path) -> Iterator[Json]:
    """Yield each loose file, and the path where the rules say it belongs."""
    rules = (workspace / "organise_rules.md").read_text(encoding="utf-8")
    folders = dict(re.findall(r"Category (\w+) goes in (\w+)/", rules))
    for file in sorted(workspace.glob("file_*")):
        category = re.findall(r"category\W+(\w+)", file.read_text(encoding="utf-8"))[0]
        yield {"source": file.name, "destination": f"{folders[category]}/{file.name}"}


class Session:
    def __init__(self, session_id: str, params: Json) -> None:
        self.id = session_id
        self.workspace = Path(params["cwd"])
        self.servers: list[Json] = params["mcpServers"]
        self.call_ids = (f"call-{n}" for n in itertools.count(1))

    def update(self, kind: str, /, **fields: Any) -> None:
        update = {"sessionUpdate": kind, **fields}
        send({"method": "session/update", "params": {"sessionId": self.id, "update": update}})

    def say(self, kind: str, text: str) -> None:
        self.update(kind, content={"type": "text", "text": text})

    def permitted(self, call_id: str) -> bool:
        options = [
            {"optionId": "no", "name": "Reject", "kind": "reject_once"},
            {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
        ]
        params = {"sessionId": self.id, "toolCall": {"toolCallId": call_id}, "options": options}
        send(request("session/request_permission", params))
        reply = next(message for message in map(json.loads, sys.stdin) if "method" not in message)
        return bool(reply["result"]["outcome"].get("optionId") == "yes")

    def call(self, tool: str, arguments: Json) -> bool:
        call_id = next(self.call_ids)
        self.update("tool_call", toolCallId=call_id, title=tool, kind="move", rawInput=arguments)
        result: Json = {"isError": True, "content": []}
        if self.permitted(call_id):
            result = ask_tools(self.servers[0], "tools/call", {"name": tool, "arguments": arguments})
        failed = result.get("isError")
        content = [{"type": "content", "content": block} for block in result["content"]]
        self.update("tool_call_update", toolCallId=call_id, status="failed" if failed else "completed", content=content)
        return not failed

    def work(self) -> str:
        """Return the last word to the user."""
        if not self.servers:
            return "This task has no tools."
        tools = ask_tools(self.servers[0], "tools/list", {})["tools"]
        self.say("agent_thought_chunk", f"I have {len(tools)} tools over {self.servers[0].get('type', 'stdio')}.")
        if not (self.workspace / "organise_rules.md").exists():
            return "I can solve only mcp.file_organise."
        for move in planned_moves(self.workspace):
            if not any(self.call("fs_move_file", move) for _ in range(MAX_TRIES)):
                return f"I could not move {move['source']}."
        return "Moved each loose file into the folder for its category."


def main() -> None:
    sessions: dict[str, Session] = {}
    for message in map(json.loads, sys.stdin):
        method, params = message.get("method"), message.get("params")
        if method == "initialize":
            capabilities = {"mcpCapabilities": {"http": "--http" in sys.argv}}
            send({"id": message["id"], "result": {"protocolVersion": 1, "agentCapabilities": capabilities}})
        elif method == "session/new":
            session = Session(f"session-{len(sessions) + 1}", params)
            sessions[session.id] = session
            send({"id": message["id"], "result": {"sessionId": session.id}})
        elif method == "session/prompt":
            session = sessions[params["sessionId"]]
            session.say("agent_message_chunk", session.work())
            send({"id": message["id"], "result": {"stopReason": "end_turn"}})
        elif method and "id" in message:
            send({"id": message["id"], "error": {"code": -32601, "message": f"{method} is not supported"}})


if __name__ == "__main__":
    main()
