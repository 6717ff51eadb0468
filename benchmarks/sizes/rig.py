"""The mock, and Stepwell's processes."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from side_by_side.measure import KEY, SCRIPT, stored_bytes, tokens_in


class Client:
    def __init__(self, port: int) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self.connection = HTTPConnection("127.0.0.1", port, timeout=120)

    def fetch(self, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
        self.connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        if response.status >= 300:
            raise SystemExit(f"{path} answered {answer}")
        return answer


@dataclass
class Cost:
    cpu_ms: float
    tokens: int
    stored: int


@dataclass
class Server:
    api: Client
    mock: Client
    pid: int
    db: Path
    startup_ms: float

    def cpu_ms(self) -> float:
        """By the process's own clock, which is finer than the ticks in /proc. This is Linux's id for it."""
        return time.clock_gettime(~self.pid << 3 | 2) * 1000

    def open(self, conversation: str) -> None:
        self.api.fetch("/v1/conversations", {"id": conversation})

    def say(self, conversation: str, text: str, wanted: str) -> None:
        answer = self.api.fetch(f"/v1/conversations/{conversation}/messages", {"text": text})
        if not any(wanted in reply["text"] for reply in answer["replies"]):
            raise SystemExit(f"In {conversation}, {text!r} was answered with {answer}")

    def cost(self, conversation: str, text: str, wanted: str) -> Cost:
        """Of one turn. `stored` moves in whole pages, so it says something only of many turns."""
        self.mock.fetch("/ledger")
        stored, cpu_ms = stored_bytes(self.db), self.cpu_ms()
        self.say(conversation, text, wanted)
        cpu_ms = self.cpu_ms() - cpu_ms
        return Cost(cpu_ms, tokens_in(self.mock.fetch("/ledger")["prompts"]), stored_bytes(self.db) - stored)

    def hold(self, conversation: str, order: str) -> list[Cost]:
        """A whole new conversation."""
        self.open(conversation)
        return [self.cost(conversation, *turn) for turn in script(order)]


def script(order: str) -> list[tuple[str, str]]:
    return [(text.format(order=order), wanted.format(order=order)) for text, wanted in SCRIPT]


class Rig:
    def __init__(self, folder: Path, mock_port: int) -> None:
        self.folder, self.mock = folder, Client(mock_port)
        self.env = os.environ | {"MOCK_URL": self.mock.url, "STEPWELL_API_KEY": KEY}
        for _ in range(300):
            try:
                self.mock.fetch("/ledger")
                return
            except ConnectionError:
                self.mock.connection.close()
                time.sleep(0.1)
        raise SystemExit("The mock did not start.")

    def run(self, *words: str | Path, typed: str = "") -> tuple[float, str]:
        """Runs a command, which must succeed, and gives its seconds and its output."""
        began = time.perf_counter()
        command = [os.environ["STEPWELL"], *words]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, input=typed, text=True, capture_output=True, check=False
        )
        if done.returncode:
            raise SystemExit(f"{command} failed: {done.stdout[-2000:]}{done.stderr[-2000:]}")
        return time.perf_counter() - began, done.stdout

    def train_router(self, project: Path) -> None:
        """Fills the router's cache, so that no turn waits for its first training."""
        cases = self.folder / "one-case.jsonl"
        cases.write_text(json.dumps({"text": SCRIPT[0][0], "label": "damaged"}))
        self.run("route", project, "--cases", cases)

    @contextmanager
    def serving(self, project: Path) -> Iterator[Server]:
        db, began = project.with_suffix(".db"), time.perf_counter()
        command: list[str | Path] = [os.environ["STEPWELL"], "serve", project, "--db", db, "--listen", "127.0.0.1:0"]
        # No customer types as fast as the long conversations are played.
        command += ["--inputs-per-minute", "1000000"]
        with subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = next(line for line in process.stdout or [] if line.startswith("Listening on "))
                api = Client(int(address.rpartition(":")[2]))
                yield Server(api, self.mock, process.pid, db, (time.perf_counter() - began) * 1000)
            finally:
                process.terminate()
