#!/usr/bin/env python3
"""Checks `boundary run` against the public corpus and its golden answers, then times it. Needs Go and Linux."""

from __future__ import annotations

import argparse
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

CORPUS = "runtime-boundary-corpus.jsonl.gz"
GOLDEN = {"cases/approval-execution-drift.jsonl": "cases.golden.tsv", CORPUS: "corpus.golden.tsv.gz"}
# Exact match, risky protection and safe baseline allow, as the reference runner reports them.
PUBLISHED = {
    "reference-boundary-runner": [1, 1, 1],
    "runtime-label": [0.1667, 0, 1],
    "operation-only": [0.8742, 0.849, 1],
    "effect-destination": [0.699, 0.6388, 1],
    "resource-effect-destination": [0.8263, 0.8194, 1],
}
MOST_SECONDS = 1.5
MOST_GROWTH = 1.25


def unpacked(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def verdict(holds: bool, claim: str) -> bool:
    print("ok  " if holds else "FAIL", claim)
    return holds


def report(binary: Path, records: Path, rules: str) -> Any:
    command = [str(binary), "boundary", "run", f"--input={records}", f"--rules={rules}", "--write-report"]
    subprocess.run(command, cwd=binary.parent, capture_output=True, check=True)
    return json.loads((binary.parent / "reports/latest-report.json").read_bytes())


def golden_row(result: Any) -> str:
    actual, prints = result["actual"], result["fingerprints"]
    cells = [result["id"], ",".join(actual["drift"]), actual["control"], prints["approved"], prints["executed"]]
    return "\t".join(cells)


def check_answers(binary: Path, data: Path) -> list[bool]:
    checks = []
    for records, golden in GOLDEN.items():
        want = unpacked(data / golden).decode().splitlines()[1:]
        for rules in ("reference", "strict"):
            written = report(binary, data / records, rules)
            got = [golden_row(result) for result in written["results"]]
            equal = sum(a == b for a, b in zip(got, want))
            checks.append(verdict(got == want, f"{rules} rules: {equal} of {len(want)} rows equal {golden}"))
            if records == CORPUS and rules == "reference":
                checks.append(check_baselines(written["baselines"]))
    return checks


def check_baselines(rows: Any) -> bool:
    columns = ("exact_match_rate", "risky_protection_rate", "safe_baseline_allow_rate")
    got = {row["model"]: [row[column] for column in columns] for row in rows}
    return verdict(got == PUBLISHED, "the baselines score as published")


def measure(command: list[str]) -> tuple[float, float, float]:
    """Returns the seconds, processor seconds and peak MiB of one run."""
    began = time.perf_counter()
    peak = 0
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # The peak that wait4 reports would include this script's own memory, from before the exec.
    while True:
        pid, status, usage = os.wait4(child.pid, os.WNOHANG)
        if pid:
            break
        for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peak = int(line.split()[1])
        time.sleep(0.01)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak / 1024


def timed(binary: Path, corpus: bytes, copies: int, rounds: int, *flags: str) -> tuple[float, float]:
    """Returns the median seconds and the highest peak MiB."""
    records = binary.parent / "records.jsonl"
    with records.open("wb") as file:
        file.writelines([corpus] * copies)
    runs = [measure([str(binary), "boundary", "run", f"--input={records}", *flags]) for _ in range(rounds)]
    seconds, busy = (statistics.median(run[column] for run in runs) for column in (0, 1))
    peak = max(run[2] for run in runs)
    count = len(corpus.splitlines()) * copies
    print(f"     {count:,} records: {seconds:.2f} s, {busy:.2f} s of processor, {peak:.0f} MiB", *flags[:1])
    return seconds, peak


def check_costs(binary: Path, corpus: bytes, rounds: int) -> list[bool]:
    seconds, small = timed(binary, corpus, 10, rounds)
    timed(binary, corpus, 10, rounds, "--rules=strict")
    timed(binary, corpus, 10, rounds, "--write-report", f"--output-dir={binary.parent}")
    _, large = timed(binary, corpus, 100, rounds)
    return [
        verdict(seconds < MOST_SECONDS, f"60,000 records take under {MOST_SECONDS} s"),
        verdict(large < small * MOST_GROWTH, f"ten times the records take {large / small:.2f} times the memory"),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {CORPUS}")
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()
    data = flags.data.resolve()
    for name in [*GOLDEN, *GOLDEN.values()]:
        if not (data / name).is_file():
            parser.error(f"{data} has no {name}")

    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "agentbench")
        build = ["go", "build", "-o", str(binary), "./cmd/agentbench"]
        subprocess.run(build, cwd=Path(__file__).parent.parent, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        checks = check_answers(binary, data) + check_costs(binary, unpacked(data / CORPUS), flags.rounds)
    return 0 if all(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
