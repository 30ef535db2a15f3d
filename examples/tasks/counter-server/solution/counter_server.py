"""Named counters over HTTP. It serves one request at a time, so no increment is lost."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer

counters: dict[str, int] = {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        if re.fullmatch(r"/counters/[A-Za-z0-9]+", self.path):
            counters[self.path] = counters.get(self.path, 0) + 1
        self.do_GET()

    def do_GET(self) -> None:
        if self.path in counters:
            self.answer(200, json.dumps({"value": counters[self.path]}))
        else:
            self.answer(404)

    def do_DELETE(self) -> None:
        self.answer(404 if counters.pop(self.path, None) is None else 204)

    def answer(self, status: int, body: str = "") -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", 8080), Handler).serve_forever()
