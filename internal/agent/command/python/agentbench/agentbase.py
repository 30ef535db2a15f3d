"""A base class for adapters: subclass BaseAgent and pass the class to run_agent."""

from __future__ import annotations

import argparse
import sys
import traceback
from abc import ABC, abstractmethod
from pathlib import Path

from agentbench.adapters import write_result


class ExecutionContext:
    """One episode's paths. The log methods add steps to its trajectory."""

    def __init__(self, workspace: str | Path, prompt_path: str | Path, result_path: str | Path) -> None:
        self.workspace = Path(workspace)
        self.prompt_path = Path(prompt_path)
        self.result_path = Path(result_path)

    @property
    def prompt(self) -> str:
        """The task's instructions, as Markdown."""
        return self.prompt_path.read_text(encoding="utf-8")

    def submit(self, summary: str, confidence: float = 0.5, artifacts: object = None) -> None:
        """Write the result file."""
        write_result(self.result_path, summary, confidence, {} if artifacts is None else artifacts)

    def log_thought(self, text: str) -> None:
        print(f"[THOUGHT] {text}", flush=True)

    def log_tool_call(self, tool_name: str) -> None:
        print(f"[TOOL_CALL] {tool_name}", flush=True)

    def log_observation(self, text: str) -> None:
        print(f"[OBSERVATION] {text}", flush=True)

    def log_error(self, text: str) -> None:
        print(f"[ERROR] {text}", flush=True)


class BaseAgent(ABC):
    """An agent, which is built with no arguments for each episode."""

    @abstractmethod
    def execute(self, context: ExecutionContext) -> None:
        """Do the work in context.workspace, then call context.submit."""


def run_agent(agent_cls: type[BaseAgent]) -> None:
    """Run one episode from the command line's flags. An exception exits with status 1."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in ("--workspace", "--prompt", "--result"):
        parser.add_argument(flag, required=True)
    flags, _ = parser.parse_known_args()
    context = ExecutionContext(flags.workspace, flags.prompt, flags.result)
    try:
        agent_cls().execute(context)
    except Exception as error:  # noqa: BLE001 - whatever the agent raised ends up in its trajectory
        context.log_error(f"{type(error).__name__}: {error}")
        traceback.print_exc()
        sys.exit(1)
