"""The job's side of GitHub Actions: its event, log, outputs and summary."""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

LONGEST_QUOTE = 500


def event() -> Any:
    return json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())


def default_branch() -> str:
    # A schedule always runs there, and its event need not name the repository.
    if os.environ["GITHUB_EVENT_NAME"] == "schedule":
        return os.environ["GITHUB_REF_NAME"]
    return str(event()["repository"]["default_branch"])


def run_url(run_id: object) -> str:
    return f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['GITHUB_REPOSITORY']}/actions/runs/{run_id}"


def annotate(level: str, message: str) -> None:
    """Logs a notice, warning or error, which the run's page shows too."""
    print(f"::{level}::{one_line(message).replace('%', '%25')}", flush=True)


@contextmanager
def untrusted_log() -> Iterator[None]:
    """Keeps the runner from taking what is printed meanwhile for its commands."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


def set_output(name: str, value: object) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}")


def summarize(markdown: str) -> None:
    """Writes to the log and to the step summary."""
    with untrusted_log():
        print(markdown)
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        print(text, file=file)


def one_line(text: str) -> str:
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:LONGEST_QUOTE])
    return shown + "…" if len(text) > LONGEST_QUOTE else shown


def code_span(text: str) -> str:
    """Quotes a stranger's words in Markdown, so that no markup, link or mention in them acts."""
    text = one_line(text)
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}"


def code_block(text: str) -> str:
    text = "\n".join(one_line(line) for line in text.splitlines())
    fence = _fence(text, 3)
    return f"{fence}\n{text}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
