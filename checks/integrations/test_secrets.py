"""Every secret is a canary, every outside service repeats what it is sent, and nothing that Stepwell tells holds one."""

import base64
import json
import socket
from typing import Any, ClassVar

from rig import Received, Rig

MARK = "canary"
HOOK_KEY = b"canary bytes that sign a webhook"
SECRETS = {
    "STEPWELL_API_KEY": "canary-admin-key",
    "MODEL_KEY": "canary-model-key",
    "SHOP_TOKEN": "canary-shop-token",
    "QUERY_TOKEN": "canary/query+token",
    "HOOK_PATH": "canary-in-a-webhooks-path",
    "HOOK_SECRET": "whsec_" + base64.b64encode(HOOK_KEY).decode(),
    "WIDGET_SECRET": "canary-that-signs-identities-for-the-widget",
    "OTEL_EXPORTER_OTLP_HEADERS": "authorization=canary-collector-key",
}
PASSWORD = "canary-password"
# Private, but no secret: it belongs in the trace, and in no log, metric or span.
WORDS = "my-own-words"
AUTH = {"Authorization": f"Bearer {SECRETS['STEPWELL_API_KEY']}"}

TOOLS = """
look_up:
  description: Find the order.
  parameters: {how: {type: string}}
  effect: read
  http:
    method: POST
    url: "${OUTSIDE}/shop?token=${QUERY_TOKEN}"
    headers: {Authorization: "Bearer ${SHOP_TOKEN}"}
"""
PROCEDURE = """
name: Look
description: Look at the order.
starts: first_message
procedure:
  main:
    - {call: look_up, with: {how: well}}
    - {call: look_up, with: {how: badly}, otherwise: [{say: That failed.}]}
    - say: Done.
"""


class Secrets(Rig):
    models = 'models: {agent: {provider: openai, model: mock, base_url: "${OUTSIDE}/model", api_key: "${MODEL_KEY}"}}\n'
    settings = """
webhooks: [{url: "${OUTSIDE}/hook/${HOOK_PATH}", secret: "${HOOK_SECRET}"}]
channels: {widget: {origins: ["https://shop.example"], secret: "${WIDGET_SECRET}"}}
"""
    files: ClassVar = {"tools.yaml": TOOLS, "procedures/refund.yaml": PROCEDURE}
    serves_at_once = False

    def answer(self, request: Received) -> tuple[int, Any]:
        echo = f"{request.path} {request.headers.get('authorization')}"
        if request.path.startswith("/model"):
            return 400, {"error": {"message": f"{echo} {WORDS if WORDS.encode() in request.body else ''}"}}
        return (200 if b'"well"' in request.body else 422), {"id": "1", "echo": echo}

    def test_no_secret_is_told_or_stored_and_no_message_is_logged(self) -> None:
        self.serve(
            STEPWELL_LOG="trace", STEPWELL_LOG_FORMAT="json", OTEL_EXPORTER_OTLP_ENDPOINT=self.outside, **SECRETS
        )
        told: dict[str, bytes] = {}

        def tell(path: str, body: Any = None, **headers: str) -> Any:
            answer = self.call(path, body, AUTH | headers)
            told[f"{path} {len(told)}"] = answer.body + answer.headers.as_bytes()
            return answer

        key = self.request("/v1/keys", {"name": "site", "scopes": ["converse"]}, AUTH)["key"]
        self.assertEqual(tell("/v1/users", {"name": "ada", "password": PASSWORD, "role": "staff"}).status, 201)
        tell("/v1/users", {"name": "bob", "password": PASSWORD, "role": "nobody"})
        tell("/v1/session", {"name": "ada", "password": PASSWORD + "!"})
        tell("/v1/session", {"key": "canary-wrong-key"})
        tell("/v1/widget/conversations", {"identity": "a.b.c"}, Origin="https://shop.example")
        tell("/v1/conversations", {"id": "c", "customer": {"name": WORDS}}, Authorization=f"Bearer {key}")
        statuses = [tell("/v1/conversations/c/messages", {"text": WORDS}).json()["status"] for _ in range(2)]
        self.assertEqual(statuses, ["active", "escalated"])
        self.wait_for(lambda: tell("/v1/deliveries").json()["items"][0]["last_error"])
        for path in tell("/openapi.json").json()["paths"]:
            if not path.endswith(("/stream", "/changes")):
                tell(path.replace("{id}", "c").replace("{path}", "tools.yaml") + f"?q={WORDS}")
        for kind in ["jsonl", "csv", "scenario"]:
            self.assertEqual(tell(f"/v1/export?format={kind}").status, 200)
        metrics = tell("/metrics").body
        self.stop()

        watched = {"log": self.log().encode(), "metrics": metrics}
        watched["spans"] = b"".join(request.body for request in self.sent_to("/v1/traces"))
        told["prompts"] = b"".join(request.body for request in self.sent_to("/chat/completions"))
        told["webhooks"] = b"".join(request.body for request in self.sent_to(SECRETS["HOOK_PATH"]))
        told["database"] = b"".join(file.read_bytes() for file in (self.folder / ".stepwell").glob("stepwell.db*"))
        told["trace command"] = self.start("trace", "c", **SECRETS).communicate()[0].encode()
        self.start("serve", "--listen", "127.0.0.1:0", "--db", self.closed_database()).wait()
        told["failed start"] = self.log().encode()

        sent = json.dumps([[request.path, request.headers] for request in self.received])
        for name in ["MODEL_KEY", "SHOP_TOKEN", "HOOK_PATH"]:
            self.assertIn(SECRETS[name], sent)
        self.assertIn(b"${SHOP_TOKEN}", told["database"])
        for place, text in (told | watched).items():
            self.assertTrue(text, place)
            for secret in [MARK, key, base64.b64encode(HOOK_KEY).decode(), *[WORDS] * (place in watched)]:
                at = text.find(secret.encode())
                self.assertEqual(at, -1, (place, text[max(at - 200, 0) : at + 100]))

    def closed_database(self) -> str:
        """The port is ours, and nothing listens on it."""
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        return f"postgres://stepwell:canary-database@127.0.0.1:{closed.getsockname()[1]}/stepwell"
