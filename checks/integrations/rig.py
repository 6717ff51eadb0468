"""The real binary, and one server on this machine that is its shop, its webhook receiver and its Chatwoot."""

import base64
import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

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


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body or "null")


class Rig(unittest.TestCase):
    settings = "name: Shop"
    models = NO_MODEL
    # Further or other files of the project.
    files: ClassVar[dict[str, str]] = {}
    # A command that runs the binary, such as `prlimit`.
    launcher: tuple[str, ...] = ()
    serves_at_once = True

    def setUp(self) -> None:
        self.received: list[Received] = []
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        usual = {"stepwell.yaml": self.models + self.settings, "tools.yaml": TOOLS, "procedures/refund.yaml": PROCEDURE}
        self.add_files(usual | self.files)
        self.outside = self.start_outside()
        if self.serves_at_once:
            self.serve()

    def add_files(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    def answer(self, request: Received) -> tuple[int, Any]:
        """What the outside server answers."""
        return 200, {"reference": "R-77", "id": 10 * len(self.received)}

    def start_outside(self) -> str:
        rig = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = Received(self.path, dict(self.headers), self.rfile.read(int(self.headers["content-length"])))
                rig.received.append(request)
                status, body = rig.answer(request)
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Location", self.path)
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_: Any) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        server = self.enterContext(Server(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    def start(self, *args: str, **more: str) -> subprocess.Popen[str]:
        """The binary in the project's folder. Its standard error goes to `log()`."""
        # The model hub is the same server, so nothing is downloaded.
        env = {"OUTSIDE": self.outside, "HF_ENDPOINT": self.outside, "STEPWELL_CACHE": str(self.folder / ".cache")}
        env |= {"STEPWELL_API_KEY": KEY, "HOOK_SECRET": HOOK_SECRET, "BOT_SECRET": BOT_SECRET, "BOT_TOKEN": "bot-token"}
        env |= {"PATH": os.environ["PATH"]} | more
        command = [*self.launcher, os.path.abspath(os.environ["STEPWELL_BIN"]), *args]
        with (self.folder / ".log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True, process_group=0
            )
        self.enterContext(process)
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    def serve(self, *options: str, **env: str) -> None:
        self.process = self.start("serve", "--listen", "127.0.0.1:0", *options, **env)
        lines = self.process.stdout or []
        self.url = next((line.split()[-1] for line in lines if line.startswith("Listening on ")), "")
        self.assertTrue(self.url, self.log())

    def stop(self) -> None:
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def log(self) -> str:
        return (self.folder / ".log").read_text(encoding="utf-8")

    def call(self, path: str, body: Any = None, headers: dict[str, str] | None = None, method: str = "") -> Answer:
        """With the key, unless `headers` has another `Authorization`. A body that is not bytes is sent as JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {KEY}"} | (headers or {})
        with contextlib.closing(HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)) as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, data, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def request(self, path: str, body: Any, headers: dict[str, str]) -> Any:
        answer = self.call(path, body, {"Authorization": ""} | headers)
        self.assertLess(answer.status, 300, answer.body)
        return answer.json()

    def api(self, path: str, body: Any = None) -> Any:
        return self.request(path, body, {"Authorization": f"Bearer {KEY}"})

    def sent_to(self, ending: str) -> list[Received]:
        return [request for request in self.received if request.path.endswith(ending)]

    def wait_for(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline, self.received)
            time.sleep(0.02)
