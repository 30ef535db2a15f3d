"""Compares an episode's metered tokens with the counters of a llama.cpp server."""

import json
import os
import sys
import urllib.request
from pathlib import Path

url, episode = sys.argv[1:]
request = urllib.request.Request(url + "/metrics", headers={"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]})
lines = urllib.request.urlopen(request).read().decode().splitlines()
counters = dict(line.split() for line in lines if line.startswith("llamacpp:") and "{" not in line)
usage = json.loads(Path(episode, "evaluation.json").read_text())["usage"]

# The server counts the prompt tokens that it had to evaluate, so not those from its cache.
counted = int(counters["llamacpp:prompt_tokens_total"]), int(counters["llamacpp:tokens_predicted_total"])
metered = usage["input_tokens"], usage["output_tokens"]
print(
    f"gateway: {metered[0]} input, {metered[1]} output, {usage.get('cache_read_tokens', 0)} cached, in {usage['calls']} calls"
)
print(f"server:  {counted[0]} input, {counted[1]} output")
sys.exit(0 if metered == counted and all(counted) else "the counts differ")
