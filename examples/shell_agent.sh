#!/bin/sh
# A scripted agent that solves one task. Try it with:
#
#   agentbench run --task workflow.incident_rollback --agent-cli "sh {work_dir}/examples/shell_agent.sh"
#
# An --agent-cli command runs in the workspace and gets the prompt on stdin.
# What it prints on stdout is its final message.
set -eu

case $(cat) in
*runbook.md*) ;;
*)
	echo "I can solve only workflow.incident_rollback, so I left this task alone."
	exit 0
	;;
esac

# tool runs one command of tools.py. Exit status 2 may be a temporary fault.
tool() {
	for _ in 1 2 3 4 5 6 7 8; do
		code=0
		python tools.py "$@" || code=$?
		[ "$code" -eq 2 ] || break
	done
	return "$code"
}

# field prints one value of the JSON object on stdin.
field() {
	python -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"
}

status=$(tool status)
bad=$(printf '%s' "$status" | field current_version)
healthy=$(printf '%s' "$status" | field healthy_version)

tool rollback --version "$healthy" >&2
tool healthcheck >&2
tool open-postmortem >&2

echo "Rolled back from $bad to $healthy. The health check passed, and a postmortem is open." |
	tee incident_report.md
