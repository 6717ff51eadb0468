"""How large a request may be."""

import json

from capped import MIB, PNG, Answer, Capped, flow, nested

ORIGIN = "https://shop.example"


class Sizes(Capped):
    settings = f"channels: {{widget: {{origins: [{ORIGIN}]}}}}"

    def setUp(self) -> None:
        super().setUp()
        self.serve()
        self.messages = self.open("c")

    def test_each_field_passes_at_its_bound_and_is_refused_past_it(self) -> None:
        opening, events = "/v1/conversations", "/v1/conversations/c/events"
        for path, bound, body, words in [
            (self.messages, 20_000, lambda n: {"text": "é" * n}, "characters"),
            (self.messages, 256, lambda n: {"text": "hi", "id": "i" * n}, "characters"),
            (self.messages, 20, lambda n: {"attachments": [{}] * n}, "attachments"),
            (self.messages, 32, lambda n: {"attachments": [nested(n)]}, "nested"),
            (events, 256, lambda n: {"name": "n" * n}, "characters"),
            (events, 32, lambda n: {"name": "paid", "data": nested(n)}, "nested"),
            (opening, 128, lambda n: {"id": "c" * n}, "128"),
            (opening, 256, lambda n: {"channel": "c" * n}, "characters"),
            (opening, 32, lambda n: {"customer": {"a": nested(n)}}, "nested"),
            ("/v1/conversations/c/staff", 20_000, lambda n: {"text": "a" * n}, "characters"),
            ("/v1/users", 256, lambda n: {"name": "ada", "role": "staff", "password": "p" * n}, "256"),
            ("/v1/keys", 256, lambda n: {"name": "k" * n, "scopes": ["read"]}, "characters"),
            ("/v1/releases", 256, lambda n: {"note": "n" * n}, "characters"),
        ]:
            with self.subTest(path=path, bound=bound):
                self.assertLess(self.call(path, body(bound)).status, 300)
                self.refused(self.call(path, body(bound + 1)), 422, words)

    def test_an_identity_and_a_period(self) -> None:
        self.assertEqual(
            self.call("/v1/widget/conversations", {"identity": "a." * 5_000}, {"Origin": ORIGIN}).status, 401
        )
        self.api("/v1/statistics/runs?days=366")
        self.refused(self.call("/v1/statistics/runs?days=367"), 422, "366")

    def test_a_path_of_a_source_and_a_page(self) -> None:
        def save(length: int) -> Answer:
            name = "a" * (length - len("knowledge/.md"))
            return self.call(f"/v1/sources/knowledge%2F{name}.md", {"text": "Hello.", "base": None}, method="PUT")

        self.assertLess(save(240).status, 300)
        self.refused(save(241), 422, "240")
        for _ in range(501):
            self.api("/v1/conversations", {})
        self.assertEqual(len(self.api("/v1/conversations?limit=1000000000")["items"]), 500)

    def test_every_route_with_a_body_refuses_a_large_or_bottomless_one(self) -> None:
        token = self.request("/v1/widget/conversations", {}, {"Origin": ORIGIN})["token"]
        usual = {"Origin": ORIGIN, "X-Stepwell-Console": "1", "X-Chatwoot-Timestamp": "1", "X-Chatwoot-Signature": "s"}
        tried = 0
        for path, item in self.api("/openapi.json")["paths"].items():
            for method in [method.upper() for method, operation in item.items() if "requestBody" in operation]:
                bound = 10 if path.endswith("/attachments") else 4 if path == "/v1/chatwoot" else 1
                headers = usual | ({"Authorization": f"Bearer {token}"} if path.startswith("/v1/widget") else {})
                address, tried = path.replace("{id}", "c").replace("{", "").replace("}", ""), tried + 1
                with self.subTest(method=method, path=path):
                    self.refused(self.call(address, b" " * (bound * MIB + 1), headers, method), 413, f"{bound} MiB")
                    self.assertIn(
                        self.call(address, b'{"text":' + b"[" * 500_000, headers, method).status, range(400, 500)
                    )
        self.assertGreater(tried, 25)
        self.assertEqual(self.call(self.messages, json.dumps({"text": "hi"}).ljust(MIB).encode()).status, 200)

    def test_an_endless_body_is_cut_off(self) -> None:
        promised = self.connect(f"POST {self.messages} HTTP/1.1\r\nContent-Length: {10**12}")
        self.assertIn(b" 413 ", promised.recv(100))
        endless = self.connect(f"POST {self.messages} HTTP/1.1\r\nTransfer-Encoding: chunked")
        with self.assertRaises(ConnectionError):
            for _ in range(1_000):
                endless.sendall(b"100000\r\n" + b" " * MIB + b"\r\n")

    def test_bodies_that_arrive_together_share_one_budget(self) -> None:
        path = "/v1/conversations/c/attachments"
        unfinished = [self.connect(f"POST {path} HTTP/1.1\r\nContent-Length: {10 * MIB}") for _ in range(100)]
        for client in unfinished:
            client.sendall(b" " * (10 * MIB - 1))
        self.refused(self.call(path, PNG.ljust(10 * MIB)), 503, "large requests")
        self.assertEqual(self.call(self.messages, {"text": "hi"}).status, 200)
        for client in unfinished:
            client.close()
        self.wait_for(lambda: self.call(path, PNG.ljust(10 * MIB)).status == 201)

    def test_previews(self) -> None:
        first, *_, last = (f"/v1/previews/{self.api('/v1/previews', {})['id']}" for _ in range(33))
        self.refused(self.call(first), 404, "ended")
        self.api(last)
        steps = flow(json.dumps([{"for_each": "customer.items", "steps": [{"set": {"a": n}} for n in range(3)]}]))
        long = self.api(
            "/v1/previews", {"texts": {"procedures/refund.yaml": steps}, "customer": {"items": [0] * 1_000}}
        )
        self.api(f"/v1/previews/{long['id']}/inputs", {"message": "hi"})
        self.refused(self.call(f"/v1/previews/{long['id']}/inputs", {"message": "hi"}), 422, "as long as")

    def test_headers(self) -> None:
        self.assertEqual(self.call("/healthz", headers={"Cookie": "c" * 60_000}).status, 200)
        self.assertIn(b" 431 ", self.connect("GET /healthz HTTP/1.1\r\nCookie: " + "c" * 66_000).recv(100))
        self.assertIn(b" 431 ", self.connect("GET /healthz HTTP/1.1" + "\r\nA: b" * 100).recv(100))

    def test_files_in_a_conversation(self) -> None:
        for _ in range(40):
            self.api("/v1/conversations/c/attachments", PNG)
        self.refused(self.call("/v1/conversations/c/attachments", PNG), 409, "40 files")
