"""Read a task and report a result, for adapters that parse their own flags."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class AgentContext:
    """The contents of task.json, and the paths that the agent was given."""

    task: dict[str, Any]
    workspace: Path
    result_file: Path
    prompt_file: Path | None = None


def load_context(
    task_file: str | Path,
    workspace: str | Path,
    result_file: str | Path,
    prompt_file: str | Path | None = None,
) -> AgentContext:
    """Build the context from the values of --task, --workspace, --result and --prompt."""
    return AgentContext(
        task=json.loads(Path(task_file).read_text(encoding="utf-8")),
        workspace=Path(workspace),
        result_file=Path(result_file),
        prompt_file=Path(prompt_file) if prompt_file else None,
    )


def write_result(
    result_file: str | Path,
    summary: str,
    confidence: float,
    artifacts: object = None,
    extra: Mapping[str, object] | None = None,
) -> None:
    """Write the result file. `confidence`, from 0 to 1, is the only part that is scored."""
    result = {
        "summary": summary,
        "confidence": confidence,
        "artifacts": [] if artifacts is None else artifacts,
        **(extra or {}),
    }
    path = Path(result_file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(result, indent=2, sort_keys=True, default=str), encoding="utf-8")
