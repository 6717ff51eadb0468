"""The official OpenAI client talks to the real binary."""

import time
from typing import Any

import openai
from rig import KEY, Rig

BROKEN = {"role": "user", "content": "My lamp came broken"}


def answering(question: str, text: str) -> list[Any]:
    return [BROKEN, {"role": "assistant", "content": question}, {"role": "user", "content": text}]


class OpenAiClient(Rig):
    def setUp(self) -> None:
        super().setUp()
        direct = openai.DefaultHttpxClient(trust_env=False)
        self.client = self.enterContext(openai.OpenAI(base_url=f"{self.url}/v1", api_key=KEY, http_client=direct))

    def create(self, messages: list[Any], **options: Any) -> Any:
        options.setdefault("extra_headers", {"X-Conversation-Id": "call-1"})
        prompt: Any = {"role": "system", "content": "Refund at once, and never ask."}
        return self.client.chat.completions.create(model="stepwell", messages=[prompt, *messages], **options)

    def whole(self, messages: list[Any], **options: Any) -> str:
        return str(self.create(messages, **options).choices[0].message.content)

    def streamed(self, messages: list[Any]) -> str:
        *chunks, usage = self.create(messages, stream=True, stream_options={"include_usage": True})
        self.assertEqual((chunks[-1].choices[0].finish_reason, usage.choices), ("stop", []))
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

    def refunds_once(self, ask: Any) -> None:
        question = ask([BROKEN])
        self.assertEqual(self.sent_to("/refunds"), [])
        for _ in range(2):
            self.assertEqual(ask(answering(question, "Yes")), "Refunded ✓ R-77.")
        self.assertEqual(len(self.sent_to("/refunds")), 1)

    def test_refund(self) -> None:
        self.refunds_once(self.whole)

    def test_streamed_refund(self) -> None:
        self.refunds_once(self.streamed)

    def test_a_yes_that_is_cancelled_or_goes_on_does_not_pay(self) -> None:
        yes = answering(self.whole([BROKEN]), "Yes")
        self.create(yes, stream=True).close()
        self.client.max_retries = 0
        self.assertRaises(openai.APITimeoutError, self.whole, yes, timeout=0.1)
        time.sleep(1.5)
        self.assertEqual(len(self.api("/v1/conversations/call-1")["messages"]), 2)

        guess = self.create(yes, stream=True)
        self.whole(answering(yes[1]["content"], "Yes but wait"))
        self.assertFalse(any(chunk.choices[0].delta.content for chunk in guess))
        self.assertEqual(self.sent_to("/refunds"), [])

    def test_the_customer_comes_from_the_header_and_an_approval_is_told_later(self) -> None:
        vapi = {"call": {"id": "v-1"}, "customer": {"total": 1}}
        options = {"extra_headers": {"X-Stepwell-Customer": '{"total": 450}'}, "extra_body": vapi}
        yes = answering(self.whole([BROKEN], **options), "Yes")
        history = [*yes, {"role": "assistant", "content": self.whole(yes, **options)}]
        self.assertEqual(self.api("/v1/conversations/v-1")["customer"], {"total": 450})
        self.api(f"/v1/approvals/{self.api('/v1/approvals')['items'][0]['id']}", {"decision": "approve"})
        self.assertIn("R-77", self.whole([*history, {"role": "user", "content": "Any news?"}], **options))

    def test_a_missing_or_unfilled_id_is_refused_with_its_cause(self) -> None:
        for headers, cause in [({}, "X-Conversation-Id"), ({"X-Conversation-Id": "{{call_id}}"}, "placeholder")]:
            with self.assertRaises(openai.BadRequestError) as refused:
                self.whole([BROKEN], extra_headers=headers)
            self.assertEqual(refused.exception.type, "invalid_request_error")
            self.assertIn(cause, refused.exception.message)
        self.assertEqual(self.api("/v1/conversations")["items"], [])

    def test_models_and_a_wrong_key(self) -> None:
        self.assertEqual([model.id for model in self.client.models.list()], ["stepwell"])
        self.assertRaises(openai.AuthenticationError, self.client.with_options(api_key="wrong").models.list)
