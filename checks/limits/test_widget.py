"""What one visitor, one address and everyone may do."""

import resource
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from ipaddress import IPv6Address

from capped import IS_THOROUGH, PNG, Answer, Capped

ORIGIN = {"Origin": "https://shop.example"}
STREAM = "GET /v1/widget/stream HTTP/1.1"
UPLOAD = "POST /v1/widget/attachments HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue"
Visitor = dict[str, str]


def coming_from(address: int) -> Visitor:
    """Only a header, from the range that is kept for documentation."""
    return ORIGIN | {"X-Forwarded-For": str(IPv6Address("2001:db8::") + (address << 64))}


@dataclass
class Bounds:
    words: str
    conversation: int
    address: int
    everyone: int = 0


class Widget(Capped):
    settings = "channels: {widget: {origins: [https://shop.example]}}"

    def setUp(self) -> None:
        super().setUp()
        self.serve()

    def arrive(self, address: int) -> Visitor:
        token = self.request("/v1/widget/conversations", {}, coming_from(address))["token"]
        return coming_from(address) | {"Authorization": f"Bearer {token}"}

    def hold(self, line: str, visitor: Visitor) -> int:
        """Begins a request, leaves it open, and returns its first status."""
        client = self.connect("\r\n".join([line, *map(": ".join, visitor.items())]))
        return int(client.recv(12)[9:])

    def holds_to(self, bounds: Bounds, act: Callable[[Visitor], int], probe: Callable[[Visitor], Answer]) -> None:
        done = 0
        for most in filter(None, [bounds.conversation, bounds.address, bounds.everyone]):
            while done < most:
                if done % bounds.conversation == 0:
                    visitor = self.arrive(done // bounds.address)
                self.assertNotEqual(act(visitor), 429, done)
                done += 1
            # Only the widest bound that is reached so far can refuse this one.
            other = visitor if most == bounds.conversation else self.arrive(0 if most == bounds.address else 10**6)
            self.refused(probe(other), 429, bounds.words)

    def repeats(self, bounds: Bounds, path: str, body: object = None) -> None:
        def call(visitor: Visitor) -> Answer:
            return self.call(path, body, visitor)

        self.holds_to(bounds, lambda visitor: call(visitor).status, call)

    def opens(self, address: int) -> Answer:
        return self.call("/v1/widget/conversations", {}, coming_from(address))

    def test_new_conversations(self) -> None:
        self.passes(60, lambda _: self.opens(0), "new conversations")
        self.arrive(1)

    @unittest.skipUnless(IS_THOROUGH, "THOROUGH is not set")
    def test_everyones_new_conversations(self) -> None:
        with ThreadPoolExecutor(16) as pool:
            self.assertEqual({answer.status for answer in pool.map(self.opens, range(6_000))}, {201})
        self.refused(self.opens(6_000), 429, "new conversations")

    def test_messages(self) -> None:
        self.repeats(Bounds("messages", 40, 600), "/v1/widget/messages", {"id": "same", "text": "hi"})

    def test_downloads(self) -> None:
        self.repeats(Bounds("requests", 300, 3_000), "/v1/widget/attachments/none")

    def test_uploads(self) -> None:
        self.repeats(Bounds("files", 60, 120, 10_000 * IS_THOROUGH), "/v1/widget/attachments", PNG)

    def test_uploads_at_once(self) -> None:
        self.holds_to(
            Bounds("uploads at once", 4, 8, 32),
            lambda visitor: self.hold(UPLOAD, visitor),
            lambda visitor: self.call("/v1/widget/attachments", PNG, visitor),
        )

    def test_streams(self) -> None:
        if IS_THOROUGH:
            resource.setrlimit(resource.RLIMIT_NOFILE, (12_000, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        self.holds_to(
            Bounds("open chats", 8, 200, 10_000 * IS_THOROUGH),
            lambda visitor: self.hold(STREAM, visitor),
            lambda visitor: self.call("/v1/widget/stream", None, visitor),
        )
