#!/bin/bash
# The reference agent runs this, to show that the task can be solved. No other agent sees it.
set -euo pipefail

sort /app/words.txt | uniq -c | sort -n | tail -n 1 | {
	read -r count word
	echo "$word $count" >/app/answer.txt
}
