"""Decides whether a commit only adds valid submissions. It reads that commit as git objects, and runs none of it."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from runner import code_span

SUBMISSIONS = "leaderboard/submissions"
PLAIN_PATH = re.compile(SUBMISSIONS + r"/[A-Za-z0-9][A-Za-z0-9_-]{0,99}\.json")
MOST_FILES = 10
MOST_BYTES = 1 << 20
ABSENT, FOLDER, REGULAR = "000000", "040000", "100644"


@dataclass(frozen=True)
class Change:
    path: str
    old_mode: str
    new_mode: str
    blob: str


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout


def objections(base: str, head: str) -> list[str]:
    """Returns the reasons, in Markdown, not to squash head onto base. With none, that is safe."""
    shared = subprocess.run(["git", "merge-base", "--all", base, head], capture_output=True, check=False).stdout.split()
    # With several, what a merge would bring in depends on how they are combined.
    if len(shared) != 1:
        return ["The branch has no single starting point on the base branch: rebase it."]
    changes = changes_between(shared[0].decode(), head)
    if not changes:
        return ["It adds no submission."]
    if len(changes) > MOST_FILES:
        return [f"It changes {len(changes)} paths, and the limit is {MOST_FILES}."]
    taken = {path.lower() for path in fields(git("ls-tree", "-rtz", "--name-only", base, "leaderboard"))}
    faults = [f"{code_span(change.path)} {fault}." for change in changes if (fault := fault_of(change, taken))]
    return faults or invalid_files(base, changes)


def fields(output: bytes) -> list[str]:
    return output.decode(errors="backslashreplace").split("\0")[:-1]


def changes_between(start: str, head: str) -> list[Change]:
    """Compares whole trees, so that nothing hides in a merge commit. Folders count, since one may be empty."""
    listed = fields(git("diff-tree", "-r", "-t", "-z", "--no-renames", "--ignore-submodules=none", start, head))
    changes = []
    for header, path in zip(listed[::2], listed[1::2]):
        old_mode, new_mode, _, blob, _ = header.lstrip(":").split()
        changes.append(Change(path, old_mode, new_mode, blob))
    parents = {change.path.rpartition("/")[0] for change in changes}
    return [c for c in changes if not (FOLDER in (c.old_mode, c.new_mode) and c.path in parents)]


def fault_of(change: Change, taken: set[str]) -> str | None:
    """Says what is wrong with a change. One that passes takes its name, in any letter case."""
    if change.new_mode == ABSENT:
        return "is deleted or renamed"
    if change.old_mode != ABSENT:
        return "is edited"
    if not PLAIN_PATH.fullmatch(change.path):
        return f"is not a .json file directly in {SUBMISSIONS}, named with letters, digits, dashes and underscores"
    if change.new_mode != REGULAR:
        return f"has mode {change.new_mode}, where a regular file has {REGULAR}"
    if change.path.lower() in taken:
        return "has a name that is already taken"
    if int(git("cat-file", "-s", change.blob)) > MOST_BYTES:
        return f"is larger than {MOST_BYTES:,} bytes"
    taken.add(change.path.lower())
    return None


def invalid_files(base: str, added: list[Change]) -> list[str]:
    """Validates the added files among the base's own, under the base's keys."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        if git("ls-tree", base, "leaderboard"):
            subprocess.run(["tar", "-x"], input=git("archive", base, "leaderboard"), cwd=root, check=True)
        (root / SUBMISSIONS).mkdir(parents=True, exist_ok=True)
        before = validate(root)
        for change in added:
            (root / change.path).write_bytes(git("cat-file", "blob", change.blob))
        after = validate(root)
    # Of two duplicates, either may be the one that is blamed.
    must_pass = [change.path for change in added] + [path for path, error in before.items() if error is None]
    errors = (after.get(path, f"{path} was not checked") for path in must_pass)
    return [f"Not valid: {code_span(error)}" for error in errors if error is not None]


def validate(root: Path) -> dict[str, str | None]:
    """Returns each file's error, or None if it is valid."""
    command = ["agentbench", "validate-submissions", f"--submissions-dir={SUBMISSIONS}", "--json"]
    done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        done.check_returncode()
    return {r["path"]: None if r["valid"] else r["error"] for r in json.loads(done.stdout)["results"]}
