"""Drives mcp_server.py with the official MCP client, and prints what it sees.

The argument is the server's URL; without one, the server is started on stdio.
"""

import asyncio
import sys

import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


def transport():
    if len(sys.argv) > 1:
        return streamable_http_client(sys.argv[1])
    server = mcp.StdioServerParameters(command=sys.executable, args=["mcp_server.py"])
    return stdio_client(server)


async def exercise(client):
    print(len((await client.list_tools()).tools), "tools")
    for name in ("allowed", "missing"):
        result = (await client.call_tool(name, {})).model_dump(by_alias=True)
        content = result["structuredContent"]
        print(name, result["isError"], content.get("status", content))


async def main():
    async with transport() as streams, mcp.ClientSession(*streams[:2]) as session:
        await session.initialize()
        await exercise(session)
    # Version 2 of the package adds a client for the protocol without a handshake.
    if hasattr(mcp, "Client"):
        async with mcp.Client(transport()) as client:
            assert client.protocol_version >= "2026-07-28", client.protocol_version
            await exercise(client)


asyncio.run(main())
