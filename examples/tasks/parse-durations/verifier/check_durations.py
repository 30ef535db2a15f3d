"""Prints the rewards of /app/duration.py as JSON, and its mistakes on stderr.

The program is never imported. It runs in a process of its own, and only what it prints is judged.
It does run as the verifier's user, so a benchmark that expects attacks should give it another.
"""

from __future__ import annotations

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from itertools import zip_longest

PROGRAM = "/app/duration.py"
LIMIT_SECONDS = 10
MOST_BYTES = 65536


def cases() -> dict[str, dict[str, int | None]]:
    """Each form's lines and their seconds; None is invalid.

    The numbers are drawn afresh, so that no table of answers passes. Their ranges are narrow,
    so that a program meets the same difficulties every time.
    """
    d, h, m, s = (10 + secrets.randbelow(14) for _ in range(4))
    day, hour, minute = d * 86400, h * 3600, m * 60
    valid = {
        "single": {f"{d}d": day, f"{h}h": hour, f"{m}0m": 10 * minute, f"{s}s": s, "0s": 0},
        "compound": {f"{d}d{h}h{m}m{s}s": day + hour + minute + s, f"{h}h{s}s": hour + s},
        "clock": {f"{h}:{m}:{s}": hour + minute + s, f"{h}0:00:59": 10 * hour + 59},
        "iso": {f"P{d}DT{h}H{m}M{s}S": day + hour + minute + s, f"P{d}D": day, f"PT{m}M": minute},
    }
    invalid = {
        "single": ["12", "h", "", "5w", "-5m", "1.5h", "5 m", "5M"],
        "compound": ["30m1h", "1h1h", "1h30", "1h 30m"],
        "clock": ["1:60:00", "1:00:60", "1:5:00", "10:30", ":10:30"],
        "iso": ["P", "PT", "P1DT", "P1H", "PT1S1M", "pt1h"],
    }
    return {form: {**valid[form], **dict.fromkeys(invalid[form])} for form in valid}


def run_program(lines: list[str]) -> list[str]:
    # A file, unlike a pipe, cannot be held open by a child that outlives the program.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, "-E", "-B", PROGRAM],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate("".join(f"{line}\n" for line in lines).encode(), LIMIT_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        output.seek(0)
        return output.read(MOST_BYTES).decode(errors="replace").splitlines()


def passes(form: str, expected: dict[str, int | None]) -> bool:
    lines = list(expected)
    wanted = ["invalid" if seconds is None else str(seconds) for seconds in expected.values()]
    for line, want, got in zip_longest(lines, wanted, run_program(lines)):
        if got != want:
            print(f"{form}: for {line!r} it printed {got!r}, not {want!r}", file=sys.stderr)
            return False
    print(f"{form}: all {len(lines)} lines are right", file=sys.stderr)
    return True


def main() -> None:
    if not os.path.isfile(PROGRAM):
        sys.exit(f"{PROGRAM} is missing")
    rewards = {form: float(passes(form, expected)) for form, expected in cases().items()}
    print(json.dumps({"reward": sum(rewards.values()) / len(rewards), **rewards}))


if __name__ == "__main__":
    main()
