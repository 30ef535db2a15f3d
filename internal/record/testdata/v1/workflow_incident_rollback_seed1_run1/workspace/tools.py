"""Calls one of this task's tools and prints its result as JSON.

Exit status: 0 if the call worked; 1 if it ran and failed; 2 for bad usage or a
temporary fault, which one line on stderr explains.
"""

from __future__ import annotations

import argparse
import json
import math
import sys
from typing import Any, NoReturn

import json
import os
from typing import Any

ENDPOINT_FILE = "tools_endpoint.json"


class ToolsError(Exception):
    """The tools could not be reached, or refused a message."""


def read_endpoint() -> Any:
    # Our own path comes first, because MCP clients strip the environment.
    workspace = os.path.dirname(os.path.realpath(__file__))
    staging = os.path.dirname(workspace)
    for folder in (staging, os.environ.get("AGENTBENCH_RUN_DIR"), "/agentbench_run"):
        if folder and os.path.isfile(path := os.path.join(folder, ENDPOINT_FILE)):
            with open(path, "rb") as file:
                return json.load(file)
    raise ToolsError(
        f"{ENDPOINT_FILE} is not in {staging}; run this script where agentbench put it, or set AGENTBENCH_RUN_DIR"
    )


def post(url: str, message: bytes) -> bytes:
    # Unlike urllib, http.client ignores proxy variables.
    from http.client import HTTPConnection, HTTPException
    from urllib.parse import urlsplit

    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    try:
        headers = {"Content-Type": "application/json"}
        connection.request("POST", address.path, message, headers)
        response = connection.getresponse()
        if response.status not in (200, 202):
            raise ToolsError(f"the harness answered HTTP {response.status}")
        return response.read()
    except HTTPException as error:
        raise ToolsError(f"the harness's answer was cut short: {error!r}") from error
    finally:
        connection.close()


def run(command: list[str], message: bytes) -> bytes:
    import subprocess

    done = subprocess.run(command, input=message, capture_output=True, check=False)
    if done.returncode != 0:
        complaint = done.stderr.decode(errors="replace").strip()
        raise ToolsError(f"{command[0]} exited with {done.returncode}: {complaint}")
    return done.stdout


def exchange(message: bytes) -> bytes:
    """Send one JSON-RPC message. The reply is one line, or empty for a notification."""
    try:
        endpoint = read_endpoint()
        if "url" in endpoint:
            return post(endpoint["url"], message)
        return run(endpoint["command"], message)
    except (OSError, ValueError, KeyError) as error:
        raise ToolsError(f"cannot reach the tools: {error}") from error


def ask(method: str, params: dict[str, Any]) -> Any:
    """Make one request and return its result."""
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    reply = json.loads(exchange(json.dumps(request).encode()))
    if "error" in reply:
        raise ToolsError(reply["error"]["message"])
    return reply["result"]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see --help\n")


def number(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def literal(description: str) -> str:
    """Keep argparse from reading a help text as a format string."""
    return description.replace("%", "%%")


def add_flags(command: argparse.ArgumentParser, schema: dict[str, Any]) -> None:
    converters: dict[str, Any] = {"string": str, "integer": int, "number": number}
    for name, param in schema["properties"].items():
        command.add_argument(
            "--" + name.replace("_", "-"),
            dest=name,
            type=converters[param["type"]],
            required=name in schema["required"],
            default=argparse.SUPPRESS,
            help=literal(param.get("description", param["type"])),
        )


def parse_call(tools: list[dict[str, Any]]) -> dict[str, Any]:
    parser = Parser(prog="tools.py", description=__doc__)
    # No tool has a parameter by this name, so it cannot clash with a flag's.
    commands = parser.add_subparsers(dest="<command>", required=True, title="commands")
    for tool in tools:
        about = tool.get("description", "")
        command = commands.add_parser(tool["name"], help=literal(about), description=about)
        add_flags(command, tool["inputSchema"])
    arguments = vars(parser.parse_args())
    return {"name": arguments.pop("<command>"), "arguments": arguments}


def report(outcome: dict[str, Any]) -> int:
    """Print a call's outcome and return the exit status."""
    content = outcome["structuredContent"]
    if not outcome.get("isError"):
        print(json.dumps(content))
        return 0
    print(f"tools.py: {content['error']}", file=sys.stderr)
    if content["status"] != "failed":
        return 2
    print(json.dumps(content.get("result", {"error": content["error"]})))
    return 1


def main() -> int:
    try:
        if sys.argv[1:2] == ["show-state"]:
            raise ToolsError(
                "show-state is not offered: the state stays in the harness. "
                "Look things up with the commands that --help lists."
            )
        return report(ask("tools/call", parse_call(ask("tools/list", {})["tools"])))
    except ToolsError as error:
        print(f"tools.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
