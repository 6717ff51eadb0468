"""Many conversations of one customer say yes at once, to a voucher of 30 under a limit of 100 for each customer."""

import asyncio

from .cluster import Cluster, running_cluster

RACERS = 50
ALLOWED = 3


async def race(cluster: Cluster, customer: str) -> int:
    """Returns how many vouchers the shop was asked for."""
    orders = [f"{customer}-{number}" for number in range(RACERS)]
    for order in orders:
        await cluster.must("/v1/conversations", {"id": order, "customer": {"id": customer, "order": order, "owed": 30}})
        asked = await cluster.must(f"/v1/conversations/{order}/messages", {"text": "Any news?"})
        if asked["status"] != "awaiting_confirmation":
            raise RuntimeError(f"{order} is not in the race: {asked}")
    await asyncio.gather(*(cluster.must(f"/v1/conversations/{order}/messages", {"text": "yes"}) for order in orders))
    return sum(len(cluster.outside.ledger.writes[order]) for order in orders)


async def run(database: str, nodes: int, rounds: int) -> list[int]:
    async with running_cluster(database, nodes, slowest=0.08, webhooks=False) as cluster:
        return [await race(cluster, f"C{number}") for number in range(rounds)]
