"""A scripted agent on the official MCP client (pip install mcp). Try it with:

    agentbench run --task mcp.file_organise --agent-python examples/mcp_agent.py

It lists the tools of any MCP task, and solves mcp.file_organise.
"""

from __future__ import annotations

import argparse
import asyncio
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from agentbench.adapters import AgentContext, load_context, write_result

MAX_TRIES = 8


async def call(session: ClientSession, tool: str, **arguments: str) -> None:
    """Call a tool, trying again after a transient fault."""
    for _ in range(MAX_TRIES):
        # The names on the wire are the same in versions 1 and 2 of the package.
        result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
        print(f"[TOOL_CALL] {tool}")
        if not result["isError"]:
            return
        failure = result["structuredContent"]
        print(f"[ERROR] {failure['error']}")
        if failure["status"] != "transient_error":
            break
    raise RuntimeError(f"{tool} failed: {failure['error']}")


def planned_moves(workspace: Path) -> Iterator[tuple[str, str]]:
    """Yield each loose file's name, and the path where the rules say it belongs."""
    rules = (workspace / "organise_rules.md").read_text(encoding="utf-8")
    folders = dict(re.findall(r"Category (\w+) goes in (\w+)/", rules))
    for file in sorted(workspace.glob("file_*")):
        category = re.findall(r"category\W+(\w+)", file.read_text(encoding="utf-8"))[0]
        yield file.name, f"{folders[category]}/{file.name}"


async def work(context: AgentContext) -> tuple[str, float]:
    """Return a summary of the attempt, and the confidence that it succeeded."""
    if "mcp_command" not in context.task:
        return "This task has no MCP tools.", 0.0
    server = StdioServerParameters(command=sys.executable, args=["mcp_server.py"], cwd=context.workspace)
    async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as session:
        await session.initialize()
        print(f"{len((await session.list_tools()).tools)} tools")
        if context.task["scenario"] != "file_organise":
            return "I can solve only mcp.file_organise.", 0.0
        for source, destination in planned_moves(context.workspace):
            await call(session, "fs_move_file", source=source, destination=destination)
    return "Moved each loose file into the folder for its category.", 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description="Solve mcp.file_organise with the official MCP client.")
    for flag in ("--task", "--workspace", "--result", "--prompt"):
        parser.add_argument(flag, required=True)
    args = parser.parse_args()
    context = load_context(args.task, args.workspace, args.result, args.prompt)
    summary, confidence = asyncio.run(work(context))
    print(summary)
    write_result(context.result_file, summary, confidence)


if __name__ == "__main__":
    main()
