"""What is done to a cluster under load."""

import asyncio
import os
import random
import resource
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from .cluster import Cluster, Node
from .customers import Customers

# Well past a node's lease.
FROZEN_FOR = 5
PATIENCE = 30


class Faults:
    def __init__(self, cluster: Cluster, customers: Customers, seed: int) -> None:
        self.cluster, self.customers, self.dice = cluster, customers, random.Random(seed)
        self.counts: Counter[str] = Counter()
        self.complaints: list[str] = []
        self.drained_at: dict[str, float] = {}

    def writes_of(self, node: Node) -> list[str]:
        return list(self.cluster.outside.writing[node.name])

    async def victim(self, aimed: bool) -> Node:
        """Waits for a random moment, and if `aimed` goes on to the next at which the node is making a write."""
        node = self.dice.choice(self.cluster.nodes)
        await asyncio.sleep(self.dice.uniform(0, 0.6))
        if aimed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.cluster.outside.until_writing(node.name), 3)
        return node

    def count(self, fault: str, node: Node) -> None:
        self.counts[fault] += 1
        self.counts[f"{fault} during a write"] += bool(self.writes_of(node))

    async def expect(self, holds: Callable[[], object], complaint: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds() and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        if not holds():
            self.complaints.append(complaint)

    async def expect_service(self, complaint: str) -> None:
        statuses = self.customers.statuses
        before = statuses[200]
        await self.expect(lambda: statuses[200] >= before + 10, complaint)

    async def kill(self, for_good: bool = False) -> None:
        node = await self.victim(aimed=for_good or self.dice.random() < 0.4)
        self.count("kills", node)
        if (code := await node.kill()) != -signal.SIGKILL:
            self.complaints.append(f"{node.name} had died by itself, with {code}")
        if not for_good:
            await node.start()

    async def drain(self) -> None:
        node = await self.victim(aimed=True)
        self.count("drains", node)
        writes = self.writes_of(node)
        node.process.terminate()
        if code := await asyncio.wait_for(node.process.wait(), PATIENCE):
            self.complaints.append(f"{node.name} answered SIGTERM with the exit status {code}")
        node.is_up = False
        self.drained_at |= dict.fromkeys(writes, time.time())
        await node.start()

    async def freeze(self) -> None:
        """The node stays among those that get requests."""
        node = await self.victim(aimed=True)
        self.count("freezes", node)
        node.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(FROZEN_FOR)
        if len(self.cluster.nodes) > 1:
            await self.expect_service("a frozen node stopped the others")
        node.process.send_signal(signal.SIGCONT)
        await self.expect_service("service did not resume after a freeze")

    async def crash_database(self) -> None:
        assert self.cluster.postgres
        self.count("database crashes", await self.victim(aimed=True))
        await asyncio.to_thread(self.cluster.postgres.crash)
        await asyncio.sleep(self.dice.uniform(0, 1))
        await asyncio.to_thread(self.cluster.postgres.start)
        await self.expect_service("service did not resume after the database came back")

    async def fill_disk(self) -> None:
        """Where no small disk could be mounted, the nodes may write no file instead. That leaves PostgreSQL out."""
        is_mounted, statuses = os.path.ismount(self.cluster.disk), self.customers.statuses
        if self.cluster.postgres and not is_mounted:
            return
        await self.victim(aimed=True)
        self.counts["full disks" if is_mounted else "file size limits"] += 1
        set_full, before = self.set_full if is_mounted else self.set_file_limit, statuses[503]
        set_full(True)
        await self.expect(lambda: statuses[503] >= before + 20, "a full disk was not answered with 503")
        await asyncio.sleep(self.dice.uniform(0, 3))
        set_full(False)
        if self.cluster.postgres:
            # It shuts down when its log cannot be written.
            await asyncio.to_thread(self.cluster.postgres.start)
        await self.expect_service("service did not resume once there was room")

    def set_full(self, full: bool) -> None:
        filler = self.cluster.disk / "filler"
        if not full:
            return filler.unlink()
        with suppress(OSError), filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))

    def set_file_limit(self, full: bool) -> None:
        most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        for node in self.cluster.nodes:
            resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (0 if full else most, most))
