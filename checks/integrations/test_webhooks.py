"""The reference Standard Webhooks library verifies what the real binary sends."""

from rig import HOOK_SECRET, Rig
from standardwebhooks import Webhook


class Deliveries(Rig):
    settings = "webhooks: [{url: '${OUTSIDE}/hook', secret: '${HOOK_SECRET}'}]"

    def test_every_delivery_of_an_approved_refund_verifies(self) -> None:
        self.api("/v1/conversations", {"id": "c", "customer": {"total": 450}})
        for text in ["My lamp came broken", "Yes"]:
            self.api("/v1/conversations/c/messages", {"text": text})

        def events(kind: str) -> list[dict[str, str]]:
            verified = [Webhook(HOOK_SECRET).verify(sent.body, sent.headers) for sent in self.sent_to("/hook")]
            return [event["data"] for event in verified if event["type"] == kind]

        self.wait_for(lambda: events("approval.requested"))
        self.api(f"/v1/approvals/{events('approval.requested')[0]['approval']}", {"decision": "approve"})
        self.wait_for(lambda: events("run.finished") and not self.api("/v1/deliveries")["items"][0]["waiting"])
        self.assertEqual(events("reply.sent")[-1]["text"], "Refunded ✓ R-77.")
        self.assertEqual([event["outcome"] for event in events("run.finished")], ["completed"])
        self.assertEqual(len(events("approval.decided")), 1)
