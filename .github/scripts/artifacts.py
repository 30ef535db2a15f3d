"""Finds what the default branch's own runs left behind."""

from __future__ import annotations

import io
import zipfile
from typing import Any

import gh


def is_trusted(run: Any, branch: str) -> bool:
    """A fork may call its branch main too, and a manual run may be of any agent."""
    return (
        run["event"] in ("push", "schedule")
        and run["head_branch"] == branch
        and (run["head_repository"] or {}).get("id") == run["repository"]["id"]
    )


def newest_trusted(name: str, branch: str) -> Any:
    """Returns the newest trusted run's artifact of that name, even an expired one, or None."""
    for page in gh.pages(f"actions/artifacts?name={name}", "artifacts"):
        own = [artifact for artifact in page if _is_from(artifact.get("workflow_run"), branch)]
        # By run, not by upload, so that running an old commit again does not turn the clock back.
        for artifact in sorted(own, key=lambda a: -a["workflow_run"]["id"]):
            if is_trusted(gh.get(f"actions/runs/{artifact['workflow_run']['id']}"), branch):
                return artifact
    return None


def _is_from(origin: Any, branch: str) -> bool:
    """Spares a request for most artifacts. Only the run itself tells its event."""
    return bool(origin) and origin["head_branch"] == branch and origin["head_repository_id"] == origin["repository_id"]


def read(artifact: Any, member: str) -> bytes:
    archive = gh.request("GET", f"actions/artifacts/{artifact['id']}/zip")
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            return files.read(member)
    except (zipfile.BadZipFile, KeyError) as error:
        raise gh.Error(f"artifact {artifact['id']} holds no readable {member}") from error
