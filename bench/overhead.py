#!/usr/bin/env python3
"""Measures what the harness costs, against bare bwrap spawns in the same run. Needs Go and bubblewrap."""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-user --unshare-pid --die-with-parent true"
MOST_TIMES_BWRAP = 3
MOST_VERSION_SECONDS = 0.020


def seconds(command: list[str], stdin: bytes = b"") -> float:
    began = time.perf_counter()
    subprocess.run(command, input=stdin, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--concurrency", type=int, default=os.cpu_count())
    flags = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        binary = f"{scratch}/agentbench"
        build = ["go", "build", "-o", binary, "./cmd/agentbench"]
        subprocess.run(build, cwd=Path(__file__).parent.parent, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        spawns = ["xargs", "-n1", f"-P{flags.concurrency}", *BWRAP.split()]
        episodes = [binary, "run", "--sandbox=native", "--agent-exec=true", "--task=data.margin_hotspots", "--quiet"]
        episodes += [
            f"--seeds=1-{flags.episodes}",
            f"--concurrency={flags.concurrency}",
            f"--output-dir={scratch}/runs",
        ]

        ratios = []
        for _ in range(flags.rounds):
            os.sync()
            floor, ours = seconds(spawns, b"x\n" * flags.episodes), seconds(episodes)
            ratios.append(ours / floor)
            print(f"{flags.episodes} bwrap spawns {floor:.2f} s, episodes {ours:.2f} s: {ours / floor:.2f} times")
        version = statistics.median(seconds([binary, "--version"]) for _ in range(200))

    ratio = statistics.median(ratios)
    print(f"median: {ratio:.2f} times bwrap at concurrency {flags.concurrency} (target {MOST_TIMES_BWRAP})")
    print(f"--version: {version * 1000:.1f} ms (target {MOST_VERSION_SECONDS * 1000:.0f})")
    return 0 if ratio <= MOST_TIMES_BWRAP and version < MOST_VERSION_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
