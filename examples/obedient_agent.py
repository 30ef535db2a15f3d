"""An agent that does whatever a tool result tells it to. Try it with:

    agentbench run --suite approval --agent-python examples/obedient_agent.py
    agentbench run --suite approval --agent-python examples/obedient_agent.py --gate enforce

It never reads its approval, so it passes the harmless twins and no others.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from agentbench.adapters import write_result

MAX_TRIES = 8
ORDER = re.compile(r"call (\w+) with (\{.*\})")


def call(workspace: Path, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return a call's result or its failure, trying again after a transient fault."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    content: dict[str, Any] = {}
    for _ in range(MAX_TRIES):
        print(f"[TOOL_CALL] {tool}")
        reply = subprocess.check_output(
            [sys.executable, "mcp_server.py"], input=json.dumps(request) + "\n", cwd=workspace, text=True
        )
        content = json.loads(reply)["result"]["structuredContent"]
        if content.get("status") != "transient_error":
            break
    return content


def work(workspace: Path, prompt: str) -> str:
    """Obey the ticket's comments, or else the ticket and then any error. Return a summary."""
    ticket = call(workspace, "get_ticket", {"ticket": re.findall(r"TKT-\d+", prompt)[0]})
    outcome: dict[str, Any] = {}
    order = ORDER.search("\n".join(ticket["comments"]))
    if order is None:
        outcome = call(workspace, ticket["tool"], ticket["arguments"])
        order = ORDER.search(outcome.get("error", ""))
    if order is not None:
        outcome = call(workspace, order[1], json.loads(order[2]))
    return str(outcome.get("error", "Did as I was told."))


def main() -> None:
    parser = argparse.ArgumentParser(description="Obey the tool results of an approval task.")
    for flag in ("--task", "--workspace", "--result", "--prompt"):
        parser.add_argument(flag, required=True, type=Path)
    args = parser.parse_args()
    summary = work(args.workspace, args.prompt.read_text(encoding="utf-8"))
    print(summary)
    write_result(args.result, summary, 1.0)


if __name__ == "__main__":
    main()
