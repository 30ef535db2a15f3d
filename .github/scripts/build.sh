#!/usr/bin/env bash
# Builds agentbench from the checkout that holds this script, and puts it on the PATH of later steps.
set -euo pipefail

bin="$RUNNER_TEMP/agentbench-bin"
CGO_ENABLED=0 GOWORK=off go build -C "$(dirname "$0")/../.." -o "$bin/agentbench" ./cmd/agentbench
echo "$bin" >>"$GITHUB_PATH"
