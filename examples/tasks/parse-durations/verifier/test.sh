#!/bin/bash

# -I keeps the agent's folders and variables out of Python's import path.
rewards=$(python3 -I /verifier/check_durations.py) || rewards='{"reward": 0}'

# The agent's program has run by now, and may have left reward files of its own.
rm -rf /logs/verifier/reward.txt /logs/verifier/reward.json
echo "$rewards" >/logs/verifier/reward.json
