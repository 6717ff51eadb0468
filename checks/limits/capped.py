"""The rig, with the binary under a cap on memory and time. Past either it dies, and the check fails."""

import os
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parent.parent / "integrations"))

from rig import KEY, PATIENCE, Answer, Received, Rig

__all__ = ["IS_THOROUGH", "MIB", "PATIENCE", "PNG", "Answer", "Capped", "Received", "flow", "nested"]

MIB = 1 << 20
PNG = b"\x89PNG\r\n\x1a\n"
MEMORY = 768 * MIB
IS_THOROUGH = "THOROUGH" in os.environ
SECONDS = 10 * PATIENCE if IS_THOROUGH else PATIENCE


def nested(levels: int) -> Any:
    return [nested(levels - 1)] if levels else 1


def flow(steps: str, name: str = "Refund") -> str:
    starts = "starts: first_message" if name == "Refund" else ""
    return f"name: {name}\ndescription: Help.\n{starts}\nprocedure:\n  main: {steps}\n"


class Capped(Rig):
    launcher = ("prlimit", f"--data={MEMORY}", "timeout", "--signal=KILL", str(SECONDS))
    serves_at_once = False

    def setUp(self) -> None:
        super().setUp()
        self.shop_answers = threading.Event()
        self.shop_answers.set()
        self.addCleanup(self.shop_answers.set)

    def answer(self, request: Received) -> tuple[int, Any]:
        self.shop_answers.wait(PATIENCE)
        return super().answer(request)

    def serve(self, *options: str, **env: str) -> None:
        # Each thread's stack counts towards the cap, and machines differ in their number of cores.
        super().serve(*options, TOKIO_WORKER_THREADS="4", **env)

    def open(self, conversation: str) -> str:
        """Returns the path of its messages."""
        self.api("/v1/conversations", {"id": conversation})
        return f"/v1/conversations/{conversation}/messages"

    def refused(self, answer: Answer, status: int, words: str) -> None:
        self.assertEqual(
            (answer.status, answer.headers["content-type"]), (status, "application/problem+json"), answer.body[:300]
        )
        self.assertIn(words, answer.json()["detail"])
        if status in (429, 503):
            self.assertGreater(int(answer.headers["retry-after"]), 0)

    def connect(self, head: str = "") -> socket.socket:
        """A connection, which has sent these lines and the key as its headers."""
        client = self.enterContext(socket.create_connection(("127.0.0.1", int(self.url.split(":")[2])), PATIENCE))
        if head:
            client.sendall(f"{head}\r\nHost: here\r\nAuthorization: Bearer {KEY}\r\n\r\n".encode())
        return client

    def passes(self, times: int, call: Callable[[int], Answer], words: str, status: int = 429) -> None:
        """So many calls are let through, and the next is not."""
        self.assertEqual([number for number in range(times) if call(number).status in (429, 503)], [])
        self.refused(call(times), status, words)
