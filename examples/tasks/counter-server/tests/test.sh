#!/bin/bash

# -I keeps the agent's folders and variables out of Python's import path.
if python3 -I /tests/check_counters.py; then
	echo 1 >/logs/verifier/reward.txt
else
	echo 0 >/logs/verifier/reward.txt
fi
