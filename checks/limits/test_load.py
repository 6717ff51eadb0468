"""How fast and how many, and clients that are slow."""

import socket
from typing import Any

from capped import MIB, PNG, Answer, Capped, flow

LATER = {"Prefer": "respond-async"}
PATIENT_TOOLS = 'issue_refund: {description: Refund., http: {method: POST, url: "${OUTSIDE}/refunds", timeout: 60s}}'


class Load(Capped):
    def serve_a_slow_shop(self, *options: str) -> None:
        self.add_files({"procedures/refund.yaml": flow("[{call: issue_refund}, {say: Done.}]")})
        self.add_files({"tools.yaml": PATIENT_TOOLS})
        self.shop_answers.clear()
        self.serve(*options)

    def test_inputs_to_one_conversation(self) -> None:
        self.serve()
        messages, other = self.open("c"), self.open("other")
        self.passes(1_200, lambda _: self.call(messages, {"text": "hi", "id": "same"}), "inputs to this conversation")
        self.api(other, {"text": "hi"})
        self.api("/v1/conversations/c/staff", {"text": "Staff get through."})
        self.assertIn(
            b'stepwell_shed_requests_total{limit="inputs to this conversation"} 1', self.call("/metrics").body
        )

    def test_unanswered_messages_in_one_conversation(self) -> None:
        self.serve_a_slow_shop()
        messages = self.open("c")
        self.passes(100, lambda _: self.call(messages, {"text": "Hello?"}, LATER), "unanswered")
        self.shop_answers.set()
        self.wait_for(lambda: b"stepwell_running_turns 0" in self.call("/metrics").body)
        self.assertEqual(self.call(messages, {"text": "Thanks"}, LATER).status, 202)

    def test_waiting_turns(self) -> None:
        self.serve_a_slow_shop("--waiting-turns", "20")
        paths = [self.open(f"c{number}") for number in range(21)]
        self.passes(20, lambda number: self.call(paths[number], {"text": "hi"}, LATER), "waiting", 503)
        chat = {"messages": [{"role": "user", "content": "hi"}], "conversation_id": "call"}
        self.refused(self.call("/v1/chat/completions", chat), 503, "waiting")
        self.api("/v1/conversations/c20/staff", {"text": "Staff get through."})
        self.shop_answers.set()
        self.wait_for(lambda: self.call(paths[20], {"text": "hi"}).status == 200)
        self.assertEqual(len(self.sent_to("/refunds")), 20)

    def test_open_files_are_raised_and_turns_are_shed_before_they_run_out(self) -> None:
        self.launcher = ("prlimit", "--nofile=64:160", *self.launcher)
        self.serve_a_slow_shop()
        statuses = [self.call(self.open(f"c{number}"), {"text": "hi"}, LATER).status for number in range(170)]
        self.assertEqual((set(statuses[:80]), set(statuses[100:])), ({202}, {503}))
        self.shop_answers.set()
        self.wait_for(lambda: b"stepwell_running_turns 0" in self.call("/metrics").body)
        self.assertEqual(self.api("/v1/conversations?status=escalated")["items"], [])

    def test_connections(self) -> None:
        self.serve("--connections", "10")
        idle = [self.connect() for _ in range(10)]
        self.refused(self.call("/v1/conversations"), 503, "connected")
        self.assertEqual(self.call("/healthz").status, 200)
        idle[0].close()
        self.wait_for(lambda: self.call("/v1/conversations").status == 200)

    def test_requests_of_one_key(self) -> None:
        self.serve("--requests-per-second", "3")
        other = self.api("/v1/keys", {"name": "other", "scopes": ["read"]})["key"]
        answers = (self.call("/v1/models") for _ in range(1_000))
        self.refused(next(answer for answer in answers if answer.status != 200), 429, "this key")
        self.request("/v1/models", None, {"Authorization": f"Bearer {other}"})
        self.wait_for(lambda: self.call("/v1/models").status == 200)

    def test_guessing_keys_shuts_out_only_new_keys_from_that_address(self) -> None:
        self.serve()
        right = self.api("/v1/keys", {"name": "new", "scopes": ["read"]})["key"]

        def using(key: Any, **more: str) -> Answer:
            return self.call("/v1/models", headers={"Authorization": f"Bearer {key}"} | more)

        self.assertEqual({using("revoked").status for _ in range(100)}, {401})
        self.passes(59, using, "wrong keys")
        self.refused(using(right), 429, "wrong keys")
        self.refused(self.call("/v1/session", {"key": right}), 429, "wrong keys")
        self.api("/v1/models")
        self.assertEqual(using(right, **{"X-Forwarded-For": "203.0.113.9"}).status, 200)

    def test_guessing_passwords(self) -> None:
        self.serve()
        self.passes(10, lambda number: self.call("/v1/session", {"name": "ada", "password": str(number)}), "passwords")

    def test_many_people_signing_in(self) -> None:
        self.serve()
        bodies = [f'{{"name": "{number:03}", "password": "a guess"}}'.encode() for number in range(100)]
        clients = [self.connect(f"POST /v1/session HTTP/1.1\r\nContent-Length: {len(body)}") for body in bodies]
        for client, body in zip(clients, bodies, strict=True):
            client.sendall(body)
        self.assertEqual({client.recv(12)[9:] for client in clients}, {b"401", b"503"})

    def test_slow_and_idle_clients_are_dropped_and_a_slow_turn_is_not(self) -> None:
        self.serve_a_slow_shop()
        messages = self.open("c")
        file = self.api("/v1/conversations/c/attachments", PNG.ljust(10 * MIB))["id"]
        self.serve("--client-timeout", "2")
        patient = self.connect(f"POST {messages} HTTP/1.1\r\nContent-Length: 14")
        patient.sendall(b'{"text": "hi"}')
        silent, unfinished, idle = self.connect(), self.connect(), self.connect("GET /healthz HTTP/1.1")
        unfinished.sendall(b"GET /healthz HTTP/1.1\r\n")
        no_body = self.connect(f"POST {messages} HTTP/1.1\r\nContent-Length: 14")
        self.connect(f"GET /v1/conversations/c/attachments/{file} HTTP/1.1")

        def until_closed(client: socket.socket) -> bytes:
            return self.enterContext(client.makefile("rb")).read()[9:12]

        self.assertEqual([until_closed(it) for it in [silent, unfinished, idle, no_body]], [b"", b"", b"200", b"408"])
        self.wait_for(lambda: b"stepwell_connections 2\n" in self.call("/metrics").body)
        self.shop_answers.set()
        self.assertEqual(until_closed(patient), b"200")
