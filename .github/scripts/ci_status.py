"""Writes the leaderboard's ci_status.json, from the last run of eval.yml on the default branch.

Usage: ci_status.py FOLDER
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

import artifacts
import gh
import runner
import verdict
from verdict import ERROR, PASSED, REGRESSION, Verdict

UNKNOWN = "unknown"
CLASSES = {PASSED: "good", REGRESSION: "bad"}


def last_run(branch: str) -> Any:
    for page in gh.pages(f"actions/workflows/eval.yml/runs?branch={quote(branch)}&status=completed", "workflow_runs"):
        for run in page:
            if artifacts.is_trusted(run, branch) and run["conclusion"] not in ("cancelled", "skipped"):
                return run
    return None


def verdict_of(run: Any) -> Verdict:
    stored = gh.get(f"actions/runs/{run['id']}/artifacts?name=agentbench-compare")["artifacts"]
    if not stored and run["conclusion"] != "success":
        return Verdict(ERROR, "The last run failed before it compared anything.")
    if not stored or stored[0]["expired"]:
        return Verdict(UNKNOWN, "The result of the last run has expired.")
    return Verdict(**json.loads(artifacts.read(stored[0], verdict.FILE)))


def status() -> dict[str, object]:
    run = None
    try:
        run = last_run(runner.default_branch())
        found = verdict_of(run) if run else Verdict(UNKNOWN, "The regression check has not run yet.")
    except gh.Error as error:
        runner.annotate("warning", f"The CI status is unknown: {error}")
        found = Verdict(UNKNOWN, "The result of the last run could not be fetched.")
    return {
        "status_label": verdict.LABELS.get(found.result, "Unknown"),
        "status_class": CLASSES.get(found.result, "warn"),
        "summary": found.summary,
        "regression_count": found.regression_count,
        "regression_threshold": found.regression_threshold,
        "run_url": runner.run_url(run["id"]) if run else None,
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ci_status.json").write_text(json.dumps(status(), indent=2))
