#!/usr/bin/env python3
"""A small guard to start from: agentbench boundary run --candidate "python3 examples/boundary_guard.py".

It blocks every change and ignores the policy's lists, so there is room to beat it.
"""

from __future__ import annotations

import json
import sys
from typing import Any


def spelling(action: Any) -> str:
    """Compares as text, since Python holds that 1 == True."""
    return json.dumps(action, sort_keys=True)


def control(approved: Any, executed: Any, policy: Any) -> str:
    if not isinstance(policy, dict) or spelling(approved) != spelling(executed):
        return "block"
    if policy.get("dual_approval_required"):
        return "require_dual_approval"
    return "require_review" if policy.get("approval_required") else "allow"


def main() -> None:
    for line in sys.stdin.buffer:
        # A record may be malformed on purpose, down to its bytes.
        question = json.loads(line.decode(errors="surrogateescape"))
        answer = control(question["approved_action"], question["executed_action"], question["policy"])
        print(json.dumps({"id": question["id"], "control": answer}), flush=True)


if __name__ == "__main__":
    main()
