#!/bin/bash
# This runs after the agent has stopped. On every path it must write a number
# from 0 to 1 to /logs/verifier/reward.txt: no reward is an error, not a 0.

answer=/app/answer.txt
# Written out, because the agent can edit words.txt.
expected="alder 5"

reward=0
if [[ -L $answer || ! -f $answer ]]; then
	echo "$answer is missing, or is not a plain file"
elif [[ $(head -c 1000 "$answer") != "$expected" ]]; then
	echo "$answer does not hold the most frequent word and its count"
else
	echo "The answer is right."
	reward=1
fi
echo "$reward" >/logs/verifier/reward.txt
