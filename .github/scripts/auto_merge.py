"""Merges a pull request that only adds valid submissions, and otherwise says why not.

It runs in a checkout of the base branch, with a token that can write. A refusal is no failure.
"""

from __future__ import annotations

import subprocess
import sys

import gh
import runner
from merge_decision import git, objections

MOST_ATTEMPTS = 3


class Superseded(Exception):
    """The pull request is no longer as its event described it."""


def fetch(ref: str) -> str:
    """Fetches a ref's objects, refusing malformed ones, and returns its commit."""
    settings = ["-c", "fetch.fsckObjects=true", "-c", "credential.helper=!gh auth git-credential"]
    git(*settings, "fetch", "--no-tags", "--no-recurse-submodules", "origin", ref)
    return git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()


def judge(head: str, branch: str) -> list[str]:
    """Judges again if the base moves meanwhile, since it may have gained a duplicate."""
    base = fetch(f"refs/heads/{branch}")
    for _ in range(MOST_ATTEMPTS):
        reasons = objections(base, head)
        judged, base = base, fetch(f"refs/heads/{branch}")
        if reasons or base == judged:
            return reasons
    return ["The base branch kept moving: push again, or close and reopen the pull request."]


def merge(number: int, head: str, branch: str) -> None:
    pull = gh.get(f"pulls/{number}")
    if (pull["state"], pull["draft"], pull["base"]["ref"], pull["head"]["sha"]) != ("open", False, branch, head):
        raise Superseded
    # With a title and a message given, none of the pull request's words enter the history.
    commit = {
        "sha": head,
        "merge_method": "squash",
        "commit_title": f"Add leaderboard submissions (#{number})",
        "commit_message": f"Validated at {head}.",
    }
    gh.request("PUT", f"pulls/{number}/merge", commit)


def decide(number: int, head: str) -> str:
    branch = runner.default_branch()
    if fetch(f"refs/pull/{number}/head") != head:
        raise Superseded
    if reasons := judge(head, branch):
        listed = "\n".join(f"- {reason}" for reason in reasons)
        return f"**Not merged.** Only added, valid submissions are merged without a maintainer. At {head}:\n\n{listed}"
    merge(number, head, branch)
    return f"**Merged** at {head}. The leaderboard shows it once it is next published."


def failure(detail: str) -> str:
    runner.annotate("error", detail)
    return f"**Not merged,** because of an error. A maintainer must look.\n\n{runner.code_block(detail)}"


def main() -> int:
    pull = runner.event()["pull_request"]
    number, code = pull["number"], 0
    try:
        markdown = decide(number, pull["head"]["sha"])
    except Superseded:
        runner.annotate("notice", "The pull request has changed since this run began, so it was left alone.")
        return 0
    except gh.Error as error:
        markdown, code = failure(str(error)), 2
    except subprocess.CalledProcessError as error:
        markdown, code = failure(f"{error.cmd[0]}: {(error.stderr or b'').decode(errors='replace')}"), 2
    runner.summarize(markdown)
    gh.keep_comment(number, "agentbench auto-merge", markdown)
    return code


if __name__ == "__main__":
    sys.exit(main())
