"""Carries messages to the harness. This code is inlined in each workspace client."""

from __future__ import annotations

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
