"""The real binary as an agent bot, with webhooks signed as Chatwoot signs them."""

import hmac
import json
import time

from rig import BOT_SECRET, Rig


class AgentBot(Rig):
    settings = "channels: {chatwoot: {url: '${OUTSIDE}', token: '${BOT_TOKEN}', secret: '${BOT_SECRET}'}}"

    def write(self, number: int, text: str, secret: str = BOT_SECRET) -> int:
        conversation = {"id": 17, "status": "pending", "updated_at": time.time()}
        message = {"event": "message_created", "id": number, "message_type": "incoming", "content": text}
        body, now = json.dumps(message | {"account": {"id": 3}, "conversation": conversation}), str(int(time.time()))
        signature = hmac.new(secret.encode(), f"{now}.{body}".encode(), "sha256").hexdigest()
        headers = {"X-Chatwoot-Timestamp": now, "X-Chatwoot-Signature": f"sha256={signature}"}
        return self.call("/v1/chatwoot", body.encode(), headers | {"Authorization": ""}).status

    def replies(self) -> list[str]:
        return [json.loads(sent.body)["content"] for sent in self.sent_to("/accounts/3/conversations/17/messages")]

    def wait_for_replies(self, count: int) -> None:
        self.wait_for(lambda: len(self.replies()) == count and not self.api("/v1/deliveries")["items"][0]["waiting"])

    def test_refund_with_every_webhook_sent_twice(self) -> None:
        self.assertEqual(self.write(1, "My lamp came broken", "another-secret"), 401)
        for turn, (number, text) in enumerate([(1, "My lamp came broken"), (11, "Yes")], start=1):
            self.assertEqual([self.write(number, text), self.write(number, text)], [204, 204])
            self.wait_for_replies(turn)
        self.assertEqual((self.replies()[1:], len(self.sent_to("/refunds"))), (["Refunded ✓ R-77."], 1))
