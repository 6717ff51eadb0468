"""The real binary, and one server on this machine that is its shop, its webhook receiver and its Chatwoot."""

import base64
import json
import os
import subprocess
import tempfile
import threading
import time
import unittest
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

KEY = "a-key-for-checks"
HOOK_SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes for the checks!").decode()
BOT_SECRET = "secret-of-the-bot"
PATIENCE = 60

# The procedure needs no model. Where the engine asks one, it fails for want of this variable.
NO_MODEL = 'models: {agent: {provider: openai, model: none, base_url: "${NO_MODEL_URL}"}}\n'
TOOLS = """
issue_refund:
  description: Refund the order.
  parameters: {amount: {type: number}}
  http: {method: POST, url: "${OUTSIDE}/refunds"}
  with: {amount: "{{ has(customer.total) ? customer.total : 20 }}"}
  limit: {amount: {max: 400, above: approval}}
"""
PROCEDURE = """
name: Refund
description: Refund the order.
starts: first_message
procedure:
  main:
    - checkpoint: customer
    - call: issue_refund
    - say: "Refunded ✓ {{ results.issue_refund.reference }}."
"""


@dataclass
class Received:
    path: str
    headers: dict[str, str]
    body: bytes


class Rig(unittest.TestCase):
    settings = "name: Shop"

    def setUp(self) -> None:
        self.received: list[Received] = []
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "procedures").mkdir()
        for name, text in {
            "stepwell": NO_MODEL + self.settings,
            "tools": TOOLS,
            "procedures/refund": PROCEDURE,
        }.items():
            (self.folder / f"{name}.yaml").write_text(text, encoding="utf-8")
        self.serve(self.start_outside())

    def start_outside(self) -> str:
        received = self.received

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["content-length"]))
                received.append(Received(self.path, dict(self.headers), body))
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps({"reference": "R-77", "id": 10 * len(received)}).encode())

            def log_message(self, *_: Any) -> None:
                pass

        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def serve(self, outside: str) -> None:
        # The model hub is the same server, so nothing is downloaded.
        env = {"OUTSIDE": outside, "HF_ENDPOINT": outside, "STEPWELL_CACHE": str(self.folder / ".cache")}
        env |= {"STEPWELL_API_KEY": KEY, "HOOK_SECRET": HOOK_SECRET, "BOT_SECRET": BOT_SECRET, "BOT_TOKEN": "bot-token"}
        command = [os.path.abspath(os.environ["STEPWELL_BIN"]), "serve", str(self.folder), "--listen", "127.0.0.1:0"]
        process = self.enterContext(
            subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        )
        self.addCleanup(process.kill)
        assert process.stdout
        self.url = next(line.split()[-1] for line in process.stdout if line.startswith("Listening on "))

    def request(self, path: str, body: bytes | None, headers: dict[str, str]) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(self.url + path, body, headers), timeout=PATIENCE) as response:
            return json.loads(response.read() or "null")

    def api(self, path: str, body: Any = None) -> Any:
        return self.request(
            path, None if body is None else json.dumps(body).encode(), {"Authorization": f"Bearer {KEY}"}
        )

    def sent_to(self, ending: str) -> list[Received]:
        return [request for request in self.received if request.path.endswith(ending)]

    def wait_for(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline, self.received)
            time.sleep(0.02)
