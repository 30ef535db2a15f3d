"""Calls the model on three wires, whole and streamed. It never asks for usage, and drops one stream."""

import json
import os
import urllib.request
from http.client import HTTPResponse

question = [{"role": "user", "content": "What is the capital of France?"}]
bodies = {
    "/chat/completions": {"messages": question, "max_tokens": 24},
    "/responses": {"input": question, "max_output_tokens": 24},
    "/messages": {"messages": question, "max_tokens": 24},
}


def call(path: str, stream: bool) -> HTTPResponse:
    body = {"model": os.environ["OPENAI_MODEL"], "stream": stream, **bodies[path]}
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + path, json.dumps(body).encode(), headers)
    reply: HTTPResponse = urllib.request.urlopen(request)
    return reply


with call("/chat/completions", True) as dropped:
    dropped.readline()
for path in bodies:
    for stream in (False, True):
        with call(path, stream) as reply:
            print(reply.read().decode())
