"""What a turn costs on any store and any number of nodes, with the conversation and the mock of `benchmarks/turns`."""

import asyncio
import secrets
import statistics
import time

from side_by_side.measure import SCRIPT, cpu_ms

from .cluster import Cluster, running_cluster
from .customers import refund

ALONE = 40
AT_ONCE = 32
# Work that follows the turns, such as indexing, counts too.
AFTERMATH_SECONDS = 3


async def converse(cluster: Cluster) -> list[float]:
    """Returns each turn's milliseconds."""
    story, times = refund(f"A-{secrets.token_hex(6)}"), []
    await cluster.must("/v1/conversations", {"id": story.id})
    for step in story.steps:
        began = time.monotonic()
        answer = await cluster.must(f"/v1/conversations/{story.id}/messages", {"text": step.text})
        times.append((time.monotonic() - began) * 1000)
        if [step.wanted[0] in reply["text"] for reply in answer["replies"]] != [True]:
            raise RuntimeError(f"{step.text!r} was answered with {answer}")
    return times


def spent(cluster: Cluster) -> dict[str, float]:
    cpu = {"nodes": sum(cpu_ms(node.process.pid) for node in cluster.nodes)}
    return cpu | ({"PostgreSQL": cpu_ms(cluster.postgres.pid())} if cluster.postgres else {})


async def run(database: str, nodes: int, conversations: int) -> dict[str, float]:
    async with running_cluster(database, nodes, webhooks=False) as cluster:
        await converse(cluster)
        alone = [ms for _ in range(ALONE) for ms in await converse(cluster)]
        left, turns = iter(range(conversations)), conversations * len(SCRIPT)

        async def customer() -> None:
            for _ in left:
                await converse(cluster)

        before, began = spent(cluster), time.monotonic()
        await asyncio.gather(*(customer() for _ in range(AT_ONCE)))
        seconds = time.monotonic() - began
        await asyncio.sleep(AFTERMATH_SECONDS)
        return {
            **{f"CPU ms a turn, {who}": (ms - before[who]) / turns for who, ms in spent(cluster).items()},
            "turns a second": turns / seconds,
            "p50 ms, alone": statistics.median(alone),
            "p99 ms, alone": statistics.quantiles(alone, n=100)[-1],
        }
