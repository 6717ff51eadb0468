"""Puts a cluster under load, does harm to it, lets it settle, and has every conversation judged."""

import asyncio
import random
import time
from collections import Counter
from dataclasses import dataclass

from .cluster import Cluster, running_cluster
from .customers import Customers, Story
from .faults import Faults
from .judge import Case, judge
from .outside import NEVER_ANSWERED

# A delivery that was under way in a killed node is taken up after 20 seconds.
SETTLES_WITHIN = 90


@dataclass
class Verdict:
    figures: dict[str, float]
    faults: list[str]
    cases: list[Case]


async def unknown_in_inbox(cluster: Cluster) -> set[str]:
    found: set[str] = set()
    path = first = "/v1/inbox?view=unknown&limit=500"
    while True:
        page = await cluster.must(path)
        found |= {item["conversation"] for item in page["items"]}
        if not page["next"]:
            return found
        path = f"{first}&cursor={page['next']}"


async def gather_cases(cluster: Cluster, stories: list[Story], drained_at: dict[str, float]) -> list[Case]:
    """It only reads the store, so nothing that is stuck is woken by it."""
    ledger, inbox, cases = cluster.outside.ledger, await unknown_in_inbox(cluster), []
    for story in stories:
        answer = await cluster.ask(f"/v1/conversations/{story.id}/trace")
        if not answer or answer.status not in (200, 404):
            raise RuntimeError(f"The trace of {story.id} could not be read: {answer}")
        writes, deliveries = ledger.writes[story.id], ledger.deliveries[story.id]
        trace = answer.body.get("events", [])
        cases.append(Case(story, trace, writes, deliveries, story.id in inbox, drained_at.get(story.id)))
    return cases


async def settle(cluster: Cluster, customers: Customers, drained_at: dict[str, float]) -> Verdict:
    """Waits until no conversation has a fault, and then reads them all once more."""
    began = time.monotonic()
    doubtful = await gather_cases(cluster, customers.stories[::-1], drained_at)
    while (stories := [case.story for case in doubtful if judge(case)]) and time.monotonic() < began + SETTLES_WITHIN:
        await asyncio.sleep(0.5)
        doubtful = await gather_cases(cluster, stories, drained_at)
    settled = time.monotonic() - began
    cases = await gather_cases(cluster, customers.stories, drained_at)
    # A request that was cut off when its customer hung up may have arrived since it was last read.
    if not stories and any(map(judge, cases)):
        await asyncio.sleep(5)
        cases = await gather_cases(cluster, customers.stories, drained_at)
    steps = [step for story in customers.stories for step in story.steps]
    figures = {
        "conversations": len(cases),
        "acknowledged messages": sum(step.acknowledged for step in steps),
        **{f"answers with {status}": count for status, count in sorted(customers.statuses.items())},
        "writes": sum(bool(case.writes) for case in cases),
        "writes sent again under their key": sum(len(case.writes) > 1 for case in cases),
        "unknown outcomes": sum(case.is_unknown() for case in cases),
        "a yes set aside as early": sum(case.has_early_yes() for case in cases),
        "webhooks": sum(len(set(case.deliveries)) for case in cases),
        "seconds to settle": round(settled, 1),
    }
    faults = [f"{case.story.id}: {fault}" for case in cases for fault in judge(case)]
    return Verdict(figures, faults + customers.complaints, cases)


def has_seen_endings(cluster: Cluster) -> bool:
    texts = [delivery.text for sent in cluster.outside.ledger.deliveries.values() for delivery in sent]
    return all(any(ending in text for text in texts) for ending in ("R-A-", "Remember"))


async def keep_nodes_busy(cluster: Cluster) -> None:
    """An idle node lets its lease end, which would free a turn that it had forgotten. A busy one does not."""
    for number in range(12):
        await cluster.must("/v1/conversations", {"id": f"busy-{number}"})
        await cluster.must(f"/v1/conversations/busy-{number}/messages", {"text": NEVER_ANSWERED}, later=True)


async def run(database: str, nodes: int, harm: Counter[str], seed: int, at_once: int) -> Verdict:
    """`harm` says how often to call each method of `Faults`. They come in a random order."""
    plan = list(harm.elements())
    random.Random(seed).shuffle(plan)
    async with running_cluster(database, nodes, seed=seed, slowest=0.08, fillable="fill_disk" in plan) as cluster:
        customers = Customers(cluster, seed, pause=0.15)
        faults = Faults(cluster, customers, seed)
        async with customers.talking(at_once):
            await faults.expect(lambda: has_seen_endings(cluster), "there was no service to begin with")
            for fault in plan:
                await getattr(faults, fault)()
            if nodes > 1:
                await faults.kill(for_good=True)
            await keep_nodes_busy(cluster)
        verdict = await settle(cluster, customers, faults.drained_at)
        panics = [line for node in cluster.nodes for line in node.log.read_text().splitlines() if "panicked" in line]
        return Verdict({**faults.counts, **verdict.figures}, verdict.faults + faults.complaints + panics, verdict.cases)
