"""What the action found. It is stored as verdict.json, from which ci_status.py reads it back."""

from __future__ import annotations

from dataclasses import dataclass

FILE = "verdict.json"

PASSED = "passed"
REGRESSION = "regression"
NO_BASELINE = "no-baseline"
ERROR = "error"

LABELS = {PASSED: "No regression", REGRESSION: "Regression", NO_BASELINE: "No baseline", ERROR: "Error"}


@dataclass(frozen=True)
class Verdict:
    result: str
    # The summary is in our own words, and so is safe as Markdown.
    summary: str
    # These are None unless a comparison was made.
    regression_count: int | None = None
    regression_threshold: float | None = None
