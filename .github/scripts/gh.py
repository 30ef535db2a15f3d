"""This repository's REST API, through the gh command."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterator
from typing import Any

import runner

PAGE_SIZE = 100
MOST_PAGES = 10
# GitHub refuses a comment of more than 65,536 characters.
LONGEST_COMMENT = 60_000


class Error(Exception):
    """GitHub gave no usable answer."""


def request(method: str, path: str, body: object = None) -> bytes:
    command = ["gh", "api", "--method", method, f"repos/{os.environ['GITHUB_REPOSITORY']}/{path}"]
    if body is not None:
        command += ["--input", "-"]
    sent = b"" if body is None else json.dumps(body).encode()
    try:
        done = subprocess.run(command, input=sent, capture_output=True, timeout=120, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Error(f"{method} {path}: {error}") from error
    if done.returncode != 0:
        raise Error(f"{method} {path}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def get(path: str) -> Any:
    return json.loads(request("GET", path))


def pages(path: str, field: str | None = None) -> Iterator[list[Any]]:
    """Yields a list page by page. Some answers are the list, and others hold it in a field."""
    separator = "&" if "?" in path else "?"
    for number in range(1, MOST_PAGES + 1):
        answer = get(f"{path}{separator}per_page={PAGE_SIZE}&page={number}")
        page = answer[field] if field else answer
        yield page
        if len(page) < PAGE_SIZE:
            return


def keep_comment(pull: int, key: str, markdown: str) -> None:
    """Writes or updates the one comment with this key. A fork's token cannot, and that is no failure."""
    marker = f"<!-- {key} -->\n"
    if len(markdown) > LONGEST_COMMENT:
        markdown = markdown[:LONGEST_COMMENT].rpartition("\n")[0] + "\n\nThe rest is in the run's summary."
    body = {"body": marker + markdown}
    try:
        for page in pages(f"issues/{pull}/comments"):
            for comment in page:
                # Anyone can type the marker.
                if (comment["user"] or {}).get("login") == "github-actions[bot]" and comment["body"].startswith(marker):
                    request("PATCH", f"issues/comments/{comment['id']}", body)
                    return
        request("POST", f"issues/{pull}/comments", body)
    except Error as error:
        runner.annotate(
            "notice",
            "No comment was written, so see the run's summary. That takes 'pull-requests: write',"
            f" which the pull request of a fork never has. {error}",
        )
