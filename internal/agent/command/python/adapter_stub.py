"""Connects your agent to agentbench. Run it with: agentbench run --agent-python THIS_FILE"""

from __future__ import annotations

import argparse

# The harness supplies this module, so there is nothing to install.
from agentbench.adapters import AgentContext, load_context, write_result


def solve(context: AgentContext, prompt: str) -> tuple[str, float]:
    """Do what the prompt asks in context.workspace. Return a summary, and your confidence from 0 to 1.

    Replace this body with a call to your agent. If its model provider is down,
    exit with status 75: the episode is then tried again, and not scored as a failure.
    """
    print(f"[THOUGHT] {context.task['id']} has a prompt of {len(prompt)} characters")
    return "No agent is connected yet.", 0.1


def main() -> None:
    parser = argparse.ArgumentParser()
    for flag in ("--task", "--workspace", "--result", "--prompt"):
        parser.add_argument(flag, required=True)
    flags = parser.parse_args()
    context = load_context(flags.task, flags.workspace, flags.result, flags.prompt)
    with open(flags.prompt, encoding="utf-8") as prompt:
        summary, confidence = solve(context, prompt.read())
    write_result(context.result_file, summary, confidence)


if __name__ == "__main__":
    main()
