"""A pretend billing system for trying this example: `python3 service.py [PORT]`."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

ACCOUNT = {"account_number": "480211", "balance": 73.2}
POSTCODE = "LS62AB"


class Billing(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        postcode = parse_qs(url.query).get("postcode", [""])[0].replace(" ", "").upper()
        found = url.path == f"/accounts/{ACCOUNT['account_number']}" and postcode == POSTCODE
        self.answer(200 if found else 404, ACCOUNT if found else {})

    def do_POST(self) -> None:
        print(self.path, self.rfile.read(int(self.headers["Content-Length"])).decode(), flush=True)
        self.answer(200, {"ok": True})

    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 8091), Billing).serve_forever()
