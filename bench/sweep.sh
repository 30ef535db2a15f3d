#!/usr/bin/env bash
# Checks that the reference solver passes every task on many seeds, in the real
# sandbox, at each level, with and without injected faults, and audits the
# approval suite. Usage: bench/sweep.sh [SEEDS]
set -euo pipefail
cd "$(dirname "$0")/.."
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
go build -o "$scratch/agentbench" ./cmd/agentbench

for flags in "" --chaos "--level 2" "--level 2 --chaos" "--level 3" "--level 3 --chaos"; do
	"$scratch/agentbench" run --agent reference --seeds "${1:-1-200}" $flags --quiet --output-dir "$scratch/runs" >"$scratch/result"
	echo "${flags:-plain}: $(tail -n 1 "$scratch/result")"
	grep -q '^✓ Score' "$scratch/result" || { cat "$scratch/result"; exit 1; }
done
"$scratch/agentbench" audit --suite approval --quiet
