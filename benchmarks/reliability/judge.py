"""Holds one conversation's trace against what its customer was told, and against the shop's ledger."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from .customers import APPROVE, Event, Step, Story
from .outside import Delivery, Write

IDEMPOTENT = {"issue_refund"}


@dataclass
class Case:
    story: Story
    trace: list[Event]
    writes: list[Write]
    deliveries: list[Delivery]
    # The inbox lists it with an unknown outcome.
    in_inbox: bool
    # When a node exited that had been sent SIGTERM during this conversation's write.
    drained_at: float | None = None

    def events(self, kind: str) -> list[Event]:
        return [event for event in self.trace if event["type"] == kind]

    def times_stored(self, number: int, step: Step) -> int:
        if step.text == APPROVE:
            return len(self.events("approval_decided"))
        return sum((said.get("id"), said["text"]) == (f"m{number}", step.text) for said in self.events("customer_said"))

    def outcomes(self) -> list[Event]:
        """Of its writes."""
        calls = {event["call"] for event in self.events("call_started") if event.get("writes")}
        return [event for event in self.events("call_finished") if event["call"] in calls]

    def has_early_yes(self) -> bool:
        """A node that cannot tell whether a yes came before its question sets it aside. That is counted apart."""
        return any(said.get("early") and said["text"] == "yes" for said in self.events("customer_said"))

    def is_unknown(self) -> bool:
        return any(outcome["finding"] == "unknown" for outcome in self.outcomes())


def judge(case: Case) -> list[str]:
    return [fault for rule in (messages, writes, endings, replies, deliveries) for fault in rule(case)]


def messages(case: Case) -> Iterator[str]:
    if case.story.opened and not case.trace:
        yield "an acknowledged conversation was lost"
    if [event["seq"] for event in case.trace] != list(range(1, len(case.trace) + 1)):
        yield "the trace has a gap or a repeat"
    said = [event["text"] for event in case.events("replied")]
    for number, step in enumerate(case.story.steps):
        if step.acknowledged and not case.times_stored(number, step):
            yield "an acknowledged message was lost"
        if case.times_stored(number, step) > 1:
            yield "a message was handled twice"
        if any(answer != step.answers[0] for answer in step.answers):
            yield "a message that was sent again got another answer"
        if any(reply not in said for answer in step.answers for reply in answer):
            yield "a reply was shown and then lost"


def writes(case: Case) -> Iterator[str]:
    allowed = {step.allows: step.sent_at for step in case.story.steps if step.allows}
    if len({write.key for write in case.writes}) > 1:
        yield "a write was repeated under a new key"
    if sum(write.tool not in IDEMPOTENT for write in case.writes) > 1:
        yield "a write that is not idempotent was sent twice"
    if any(write.at < (allowed.get(write.tool) or float("inf")) for write in case.writes):
        yield "a write was sent without its yes or approval"
    if case.writes and not any(event.get("writes") for event in case.events("call_started")):
        yield "the shop has a write that the trace lacks"
    if not case.writes and any(outcome["finding"] == "success" for outcome in case.outcomes()):
        yield "the trace has a write that the shop lacks"
    if case.is_unknown() and not case.in_inbox:
        yield "an unknown outcome is not in the inbox"
    ended = [datetime.fromisoformat(outcome["at"]).timestamp() for outcome in case.outcomes()]
    if case.drained_at and min(ended, default=float("inf")) > case.drained_at:
        yield "SIGTERM cut a write short"


def endings(case: Case) -> Iterator[str]:
    if case.trace and case.trace[-1]["type"] not in ("opened", "turn_ended"):
        yield "a turn is stuck"
    if case.events("escalated") and not case.is_unknown():
        yield "it went to staff for no reason"


def replies(case: Case) -> Iterator[str]:
    """Whatever was stored must have had its replies, each once and in order, as if nothing had happened."""
    wanted: list[str] = []
    for number, step in enumerate(case.story.steps):
        if case.times_stored(number, step) and not (step.text == "yes" and case.has_early_yes()):
            # After an unknown outcome there is only the notice of the handoff, in any words.
            wanted += [""] if step.allows and case.is_unknown() else step.wanted
    said = [event["text"] for event in case.events("replied")]
    if len(said) < len(wanted):
        yield "a reply or a timer is stuck"
    if len(said) > len(wanted) or any(part not in text for part, text in zip(wanted, said, strict=False)):
        yield "a reply is wrong or repeated"


def deliveries(case: Case) -> Iterator[str]:
    stored = [(event["seq"], event["text"]) for event in case.events("replied")]
    arrived = list(dict.fromkeys((delivery.seq, delivery.text) for delivery in case.deliveries))
    if arrived != stored[: len(arrived)]:
        yield "a webhook came out of order, or for a reply that is not stored"
    elif arrived != stored:
        yield "a webhook is stuck"
    if len(set(case.deliveries)) > len(arrived):
        yield "a webhook was repeated under a new id"
