"""Exits 0 if the server that the agent left running keeps counters as asked."""

from __future__ import annotations

import json
import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException

LIMIT_SECONDS = 5
MOST_BYTES = 65536
CLIENTS, INCREMENTS = 4, 40


def call(method: str, path: str) -> tuple[int, object]:
    """Returns the status, and the counter's value if there is one."""
    with closing(HTTPConnection("127.0.0.1", 8080, timeout=LIMIT_SECONDS)) as connection:
        connection.request(method, path)
        response = connection.getresponse()
        if response.status != 200:
            return response.status, None
        return 200, json.loads(response.read(MOST_BYTES))["value"]


def expect(method: str, path: str, status: int, value: int | None = None) -> None:
    got = call(method, path)
    if got != (status, value):
        sys.exit(f"{method} {path} gave the status and value {got}, not {(status, value)}")


def check() -> None:
    # Fresh names cannot clash with counters that the agent made while trying its server.
    first, second = (f"/counters/{secrets.token_hex(8)}" for _ in range(2))
    expect("GET", first, 404)
    expect("POST", first, 200, 1)
    expect("POST", first, 200, 2)
    expect("POST", second, 200, 1)
    expect("GET", first, 200, 2)
    expect("DELETE", first, 204)
    expect("DELETE", first, 404)
    expect("GET", first, 404)
    expect("POST", "/elsewhere", 404)
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(call, ["POST"] * INCREMENTS, [second] * INCREMENTS))
    expect("GET", second, 200, 1 + INCREMENTS)


def main() -> None:
    try:
        check()
    except (OSError, HTTPException) as error:
        sys.exit(f"No server answers on 127.0.0.1:8080: {error}")
    except (ValueError, LookupError, TypeError) as error:
        sys.exit(f'An answer is not of the form {{"value": N}}: {error!r}')
    print("The server keeps its counters.")


if __name__ == "__main__":
    main()
