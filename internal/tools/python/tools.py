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

from transport import ToolsError, ask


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
