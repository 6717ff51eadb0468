"""All that a node can reach: the mock model, the shop with its ledger, and a webhook receiver."""

import asyncio
import json
import logging
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from side_by_side import mock
from side_by_side.measure import free_port

NEVER_ANSWERED = "Take your time."


@dataclass(frozen=True)
class Write:
    tool: str
    key: str
    at: float


@dataclass(frozen=True)
class Delivery:
    id: str
    seq: int
    text: str


@dataclass
class Ledger:
    """Every request that arrived, by conversation and in order. Nothing is merged or refused."""

    writes: defaultdict[str, list[Write]] = field(default_factory=lambda: defaultdict(list))
    deliveries: defaultdict[str, list[Delivery]] = field(default_factory=lambda: defaultdict(list))


class Outside:
    """Each node calls it under its own name, which tells whose write is in flight."""

    def __init__(self, dice: random.Random, slowest: float) -> None:
        self.dice, self.slowest, self.port = dice, slowest, free_port()
        self.ledger = Ledger()
        self.writing: defaultdict[str, list[str]] = defaultdict(list)
        self.write_began = asyncio.Condition()
        self.model_answers = asyncio.Event()
        self.model_answers.set()
        self.waiting_for_model = 0

    def url_for(self, node: str) -> str:
        return f"http://127.0.0.1:{self.port}/{node}"

    async def until_writing(self, node: str) -> None:
        async with self.write_began:
            await self.write_began.wait_for(lambda: self.writing[node])

    async def dawdle(self) -> None:
        await asyncio.sleep(self.dice.uniform(0, self.slowest))

    async def chat(self, request: web.Request) -> web.Response:
        schema, said, system = await mock.heard(request)
        assert schema
        if said[-1] == NEVER_ANSWERED:
            await asyncio.Event().wait()
        self.waiting_for_model += 1
        await self.model_answers.wait()
        self.waiting_for_model -= 1
        await self.dawdle()
        answer = mock.for_stepwell(schema["properties"], said)
        # After a crash the model is asked again in the middle of a turn, when the order may have been found.
        if answer.get("call") == "lookup_order" and "delivered_on" in system:
            answer |= {"call": None, "args": None}
        return mock.completion(json.dumps(answer))

    async def write(self, request: web.Request) -> web.Response:
        order, node = (await request.json())["order_number"], request.match_info["node"]
        self.ledger.writes[order].append(
            Write(request.match_info["tool"], request.headers["Idempotency-Key"], time.time())
        )
        self.writing[node].append(order)
        async with self.write_began:
            self.write_began.notify_all()
        await self.dawdle()
        self.writing[node].remove(order)
        return web.json_response({"refund_id": f"R-{order}", "eta_days": 5, "code": f"V-{order}"})

    async def hook(self, request: web.Request) -> web.Response:
        data = (await request.json())["data"]
        self.ledger.deliveries[data["conversation"]].append(
            Delivery(request.headers["webhook-id"], data["seq"], data["text"])
        )
        return web.Response()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application()
        app.router.add_post("/{node}/v1/chat/completions", self.chat)
        app.router.add_post("/{node}/tools/lookup_order", mock.lookup_order)
        app.router.add_post("/{node}/tools/{tool}", self.write)
        app.router.add_post("/{node}/hook", self.hook)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        # A node that is killed in the middle of a request would print a traceback here.
        logging.getLogger("aiohttp.server").addFilter(is_news)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self.port, backlog=4096).start()
        try:
            yield
        finally:
            await runner.cleanup()


def is_news(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], ConnectionError))
