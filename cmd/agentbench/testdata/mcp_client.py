"""Start an MCP server with the official client, and make the calls that stdin lists.

Usage: mcp_client.py COMMAND...
Each line in is {"tool": ..., "arguments": ...}; each line out is {"text": ..., "is_error": ...}.
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import Implementation, TextContent


async def main() -> None:
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:])
    info = Implementation(name="python-client", version="1")
    async with Client(stdio_client(server), client_info=info) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            call = json.loads(line)
            result = await client.call_tool(call["tool"], call["arguments"])
            text = "".join(part.text for part in result.content if isinstance(part, TextContent))
            print(json.dumps({"text": text, "is_error": result.is_error}), flush=True)


asyncio.run(main())
