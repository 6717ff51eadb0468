"""The load. Customers retry, resend and walk away, and each writes down what it sent and what it was told."""

import asyncio
import itertools
import random
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from side_by_side.measure import SCRIPT

from .cluster import Answer, Cluster

Event = dict[str, Any]

APPROVE = "(staff approve)"
# The share of chances to walk away, after a 202 or a failure, that are taken.
LEAVES = 0.05
RESENDS = 0.1


@dataclass
class Step:
    """A customer's message, or staff's approval."""

    text: str
    # What each reply that follows must hold, also those that a timer brings.
    wanted: list[str]
    # The tool that it lets run.
    allows: str | None = None
    sent_at: float | None = None
    acknowledged: bool = False
    # The replies of each 200.
    answers: list[list[str]] = field(default_factory=list)


@dataclass
class Story:
    id: str
    customer: dict[str, Any]
    steps: list[Step]
    opened: bool = False


def refund(order: str) -> Story:
    steps = [Step(text.format(order=order), [wanted.format(order=order)]) for text, wanted in SCRIPT]
    steps[-1].allows = "issue_refund"
    return Story(order, {"id": order}, steps)


def voucher(order: str) -> Story:
    steps = [Step("Any news?", ["Shall I send"]), Step("yes", [f"V-{order}", "Remember"], "send_voucher")]
    return Story(order, {"id": order, "order": order, "owed": 30}, steps)


def declined_voucher(order: str) -> Story:
    story = voucher(order)
    story.steps[-1] = Step("no", ["No voucher"])
    return story


def approved_voucher(order: str) -> Story:
    story = voucher(order)
    story.customer["owed"] = 80
    story.steps[-1].text = APPROVE
    story.steps.insert(1, Step("yes", ["review"]))
    return story


PLOTS = [refund, refund, refund, voucher, voucher, approved_voucher, declined_voucher]


class Customers:
    def __init__(self, cluster: Cluster, seed: int, pause: float) -> None:
        """`pause` is the mean of the seconds before each message."""
        self.cluster, self.seed, self.pause = cluster, seed, pause
        self.stories: list[Story] = []
        self.statuses: Counter[int] = Counter()
        self.complaints: list[str] = []
        self.numbers = itertools.count()

    @asynccontextmanager
    async def talking(self, at_once: int) -> AsyncIterator[None]:
        """At the end they all hang up, wherever they are."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self.keep_coming()) for _ in range(at_once)]
            yield
            for task in tasks:
                task.cancel()

    async def keep_coming(self) -> None:
        for number in self.numbers:
            dice = random.Random(f"{self.seed}-{number}")
            story = dice.choice(PLOTS)(f"A-{number}")
            self.stories.append(story)
            await self.play(story, dice)

    async def play(self, story: Story, dice: random.Random) -> None:
        path = f"/v1/conversations/{story.id}"
        if not await self.insist(dice, "/v1/conversations", {"id": story.id, "customer": story.customer}, once=True):
            return
        story.opened = True
        for number, step in enumerate(story.steps):
            await asyncio.sleep(dice.uniform(0, 2 * self.pause))
            if step.text == APPROVE:
                return await self.approve(story, step, dice)
            step.sent_at = time.time()
            for _ in range(2 if dice.random() < RESENDS else 1):
                message = {"id": f"m{number}", "text": step.text}
                answer = await self.insist(dice, f"{path}/messages", message, later=dice.random() < 0.4)
                if not answer:
                    return
                step.acknowledged = True
                if answer.status == 200:
                    step.answers.append([reply["text"] for reply in answer.body["replies"]])
            if not step.answers:
                if step is story.steps[-1] or dice.random() < LEAVES:
                    return
                await self.watch(story, "turn_ended", after=f"m{number}")

    async def approve(self, story: Story, step: Step, dice: random.Random) -> None:
        request = await self.watch(story, "approval_requested", after="m0")
        step.sent_at = time.time()
        path = f"/v1/approvals/{story.id}~{request['call']}"
        step.acknowledged = bool(await self.insist(dice, path, {"decision": "approve"}, once=True))

    async def insist(
        self, dice: random.Random, path: str, body: Any, *, later: bool = False, once: bool = False
    ) -> Answer | None:
        """Sends it until it is acknowledged, or walks away. With `once`, a 409 says that an earlier try arrived."""
        for tries in itertools.count():
            answer = await self.cluster.ask(path, body, later=later, patience=dice.choice([0.5, 2, 10]))
            if answer:
                self.statuses[answer.status] += 1
                if answer.status < 300 or (answer.status == 409 and once and tries):
                    return answer
                if answer.status not in (429, 503) or not answer.retry_after:
                    self.complaints.append(f"{path} answered {answer}")
            if dice.random() < LEAVES:
                break
            await asyncio.sleep(dice.uniform(0.02, 0.3))
        return None

    async def watch(self, story: Story, kind: str, after: str) -> Event:
        """Waits for an event that follows a message. Reading a trace does not wake its conversation."""
        for pause in itertools.chain([0.03, 0.1, 0.2], itertools.repeat(0.5)):
            await asyncio.sleep(pause)
            answer = await self.cluster.ask(f"/v1/conversations/{story.id}/trace", patience=2)
            events: list[Event] = answer.body.get("events", []) if answer else []
            for event in itertools.dropwhile(lambda event: event.get("id") != after, events):
                if event["type"] == kind:
                    return event
        raise AssertionError("The pauses never end.")
