"""A node's resident memory: with a crowd that waits for the model, and over a long time."""

import asyncio
import resource
import time
from pathlib import Path

from side_by_side.measure import SCRIPT, memory_mib

from .cluster import Cluster, running_cluster
from .crashes import Verdict, settle
from .customers import Customers

PATIENCE = 600
BATCH = 100
SPARE_FILES = 200


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


async def is_answered(cluster: Cluster, order: str) -> bool:
    events = (await cluster.must(f"/v1/conversations/{order}/trace"))["events"]
    return any(event["type"] == "replied" and SCRIPT[0][1] in event["text"] for event in events)


async def crowd(database: str, count: int, hold_open: bool, seconds: float = 10) -> Verdict:
    """The model answers nobody until all are waiting for it. A request that is held open costs a second socket."""
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    held = max(0, min(count, files - count - SPARE_FILES)) if hold_open else 0
    async with running_cluster(database, 1, webhooks=False) as cluster:
        outside, pid, orders = cluster.outside, cluster.nodes[0].process.pid, [f"A-{number}" for number in range(count)]
        figures = {"held open": held, "MiB at the start": memory_mib(pid)}
        outside.model_answers.clear()
        requests = []
        for first in range(0, count, BATCH):
            batch = orders[first : first + BATCH]
            await asyncio.gather(*(cluster.must("/v1/conversations", {"id": order}) for order in batch))
            for number, order in enumerate(batch, first):
                path, message = f"/v1/conversations/{order}/messages", {"text": SCRIPT[0][0]}
                requests.append(
                    asyncio.create_task(cluster.ask(path, message, later=number < count - held, patience=PATIENCE))
                )
            deadline = time.monotonic() + 30
            while outside.waiting_for_model < len(requests):
                if time.monotonic() > deadline:
                    return Verdict(figures, [f"only {outside.waiting_for_model} could wait for the model at once"], [])
                await asyncio.sleep(0.02)
        await asyncio.sleep(seconds)
        figures |= {"waiting": outside.waiting_for_model, "MiB while they wait": memory_mib(pid)}
        outside.model_answers.set()
        answers, deadline = await asyncio.gather(*requests), time.monotonic() + 60
        faults = [f"a request got {answer}" for answer in answers if not answer or answer.status >= 300]
        while (
            orders := [order for order in orders if not await is_answered(cluster, order)]
        ) and time.monotonic() < deadline:
            await asyncio.sleep(1)
        return Verdict(
            figures | {"MiB at the peak": peak_mib(pid)}, faults + [f"{order} got no reply" for order in orders], []
        )


async def soak(database: str, minutes: int, at_once: int) -> Verdict:
    async with running_cluster(database, 1, slowest=0.08) as cluster:
        customers, figures = Customers(cluster, seed=1, pause=0.15), {}
        async with customers.talking(at_once):
            for minute in range(1, minutes + 1):
                await asyncio.sleep(60)
                figures[f"MiB after minute {minute}"] = memory_mib(cluster.nodes[0].process.pid)
        verdict = await settle(cluster, customers, {})
        return Verdict(figures | verdict.figures, verdict.faults, verdict.cases)
