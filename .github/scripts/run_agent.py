"""The action's step that runs the agent. It has no token, and leaves the verdict to judge.py."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections import deque

import inputs
import runner

KEPT_LINES = 25


def relay(command: list[str]) -> tuple[int, str]:
    """Shows a command's output as it comes, and returns its exit code and last lines."""
    last: deque[str] = deque(maxlen=KEPT_LINES)
    with runner.untrusted_log():
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
        )
        for line in process.stdout or ():
            print(line, end="", flush=True)
            last.append(line)
        return process.wait(), "".join(last)


def main() -> None:
    given = inputs.read()
    shutil.rmtree(given.folder, ignore_errors=True)
    given.folder.mkdir(parents=True)
    exit_code, output = relay(["agentbench", "run", *given.run_args, f"--output-dir={given.folder / 'runs'}"])
    (given.folder / "ending.json").write_text(json.dumps({"exit_code": exit_code, "output": output}))


if __name__ == "__main__":
    try:
        main()
    except inputs.Invalid as error:
        runner.annotate("error", f"agentbench: {error}")
        sys.exit(2)
