#!/bin/bash
set -euo pipefail

cp /solution/counter_server.py /app/
nohup python3 /app/counter_server.py </dev/null >/app/server.log 2>&1 &

for _ in {1..100}; do
	if (: </dev/tcp/127.0.0.1/8080) 2>/dev/null; then
		exit 0
	fi
	sleep 0.1
done
echo "the server did not start: see /app/server.log" >&2
exit 1
