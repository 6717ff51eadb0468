"""A node's resident memory: with a crowd that waits for the model, and over a long time."""

import asyncio
import resource
import time
from pathlib import Path

from side_by_side.measure import SCRIPT, memory_mib

from .cluster import Answer, Cluster, running_cluster
from .crashes import Verdict, settle
from .customers import Customers

PATIENCE = 600
BATCH = 100


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


async def is_answered(cluster: Cluster, order: str) -> bool:
    events = (await cluster.must(f"/v1/conversations/{order}/trace"))["events"]
    return any(event["type"] == "replied" and SCRIPT[0][1] in event["text"] for event in events)


async def send_crowd(cluster: Cluster, orders: list[str], hold_open: bool) -> list[asyncio.Task[Answer | None]]:
    requests, message = [], {"text": SCRIPT[0][0]}
    for first in range(0, len(orders), BATCH):
        batch = orders[first : first + BATCH]
        await asyncio.gather(*(cluster.must("/v1/conversations", {"id": order}) for order in batch))
        for order in batch:
            sending = cluster.ask(
                f"/v1/conversations/{order}/messages", message, later=not hold_open, patience=PATIENCE
            )
            requests.append(asyncio.create_task(sending))
    return requests


async def unanswered(cluster: Cluster, orders: list[str]) -> list[str]:
    deadline = time.monotonic() + 60
    while orders and time.monotonic() < deadline:
        await asyncio.sleep(1)
        orders = [order for order in orders if not await is_answered(cluster, order)]
    return orders


async def crowd(database: str, count: int, hold_open: bool, seconds: float = 20) -> Verdict:
    """The model answers nobody until `seconds` after the last message."""
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    async with running_cluster(database, 1, webhooks=False) as cluster:
        outside, pid, orders = cluster.outside, cluster.nodes[0].process.pid, [f"A-{number}" for number in range(count)]
        figures = {"conversations": count, "MiB at the start": memory_mib(pid)}
        outside.model_answers.clear()
        requests = await send_crowd(cluster, orders, hold_open)
        await asyncio.sleep(seconds)
        figures |= {"calls open at the model": outside.waiting_for_model, "MiB while they wait": memory_mib(pid)}
        outside.model_answers.set()
        answers = await asyncio.gather(*requests)
        faults = [f"a request got {answer}" for answer in answers if not answer or answer.status >= 300]
        faults += [f"{order}: it got no reply" for order in await unanswered(cluster, orders)]
        return Verdict(figures | {"MiB at the peak": peak_mib(pid)}, faults, [])


async def soak(database: str, minutes: int, at_once: int) -> Verdict:
    async with running_cluster(database, 1, slowest=0.08) as cluster:
        customers, figures = Customers(cluster, seed=1, pause=0.15), {}
        async with customers.talking(at_once):
            for minute in range(1, minutes + 1):
                await asyncio.sleep(60)
                figures[f"MiB after minute {minute}"] = memory_mib(cluster.nodes[0].process.pid)
        verdict = await settle(cluster, customers, {})
        return Verdict(figures | verdict.figures, verdict.faults, verdict.cases)
