"""Plays the same five-turn conversation against each server, checks every reply and the ledger, and prints the cost."""

import argparse
import asyncio
import json
import os
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Any

import aiohttp

HERE = Path(__file__).parent
KEY = "benchmark"
# Played one at a time before the load, which gives the latency.
ALONE = 100
# Long enough for work that a server does after its turns to be counted.
AFTERMATH_SECONDS = 3
# What the customer says, and what the reply must hold.
SCRIPT = [
    ("my order arrived broken", "order number"),
    ("it is {order}", "photo"),
    ("I have no photo", "replacement"),
    ("refund please", "$86.40"),
    ("yes", "R-{order}"),
]
ROWS = [
    ("Server CPU a turn", "{cpu_ms_per_turn:.2f} ms"),
    ("Turns a second", "{turns_per_s:,.0f}"),
    ("Model calls a turn", "{model_calls_per_turn:g}"),
    ("Prompt tokens: median turn, largest", "{median_tokens_per_turn:,.0f}; {max_tokens_per_turn:,.0f}"),
    ("Stored for a conversation", "{bytes_per_conversation:,} bytes"),
    ("Added latency: p50, p99", "{p50_ms:.1f}; {p99_ms:.1f} ms"),
    ("Start-up", "{startup_ms:,.0f} ms"),
    ("Idle memory", "{idle_mib:.0f} MiB"),
]

THINGS = [
    "subscription",
    "membership",
    "delivery",
    "warranty",
    "repair",
    "voucher",
    "booking",
    "rental",
    "service",
    "wishlist",
]
VERBS = ["cancel", "change", "renew", "transfer", "pause", "upgrade", "dispute", "extend", "split", "restore"]
BRANDS = ["", "business", "family", "student", "garden", "kitchen", "travel", "holiday", "premium", "trial"]
OTHER_PROCEDURE = """Procedure: Request to {wish}
Trigger: the customer wants to {wish}

1. Ask for its number and fetch it with @find_{thing}.
2. If `results.find_{thing}.locked`:
     explain that it cannot be changed online and hand off to the Accounts team.
3. Find out exactly what they want.
4. CHECKPOINT: have the customer confirm the change.
5. Make the change with @update_{thing}.
6. Tell them when it takes effect.
"""
OTHER_TOOLS = """find_{thing}:
  description: Find a {thing} by its number.
  parameters: {{{thing}_number: {{type: string}}}}
  http: {{method: GET, url: "${{MOCK_URL}}/{thing}"}}
update_{thing}:
  description: Change a {thing}.
  parameters: {{{thing}_number: {{type: string}}, change: {{type: string}}}}
  http: {{method: POST, url: "${{MOCK_URL}}/{thing}"}}
"""


@dataclass
class Contender:
    name: str
    title: str
    conversations: int
    project: str | None = None
    procedures: int = 12
    lean: bool = False

    def command(self, port: int, db: Path) -> list[str]:
        if self.project:
            folder = with_procedures(HERE / self.project, db.with_suffix(""), self.procedures)
            return [os.environ["STEPWELL"], "serve", str(folder), "--listen", f"127.0.0.1:{port}", "--db", str(db)]
        return [sys.executable, "-m", "uvicorn", "langgraph_server:app", "--port", str(port), "--log-level", "warning"]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], env: dict[str, str]) -> Iterator[int]:
    with subprocess.Popen(command, cwd=HERE, env=os.environ | env, stdout=sys.stderr) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def cpu_ms(pid: int) -> float:
    """Of the process, and of its children, ended or not."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = sum(cpu_ms(int(child)) for listed in lists for child in listed.read_text().split())
    return sum(map(int, fields[11:15])) * 1000 / os.sysconf("SC_CLK_TCK") + children


def memory_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def stored_bytes(db: Path) -> int:
    with closing(sqlite3.connect(db)) as store:
        return int(
            store.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
        )


@cache
def tokenizer() -> Any:
    # Imported here, so that those who count no tokens need not install it.
    from tokenizers import Tokenizer

    return Tokenizer.from_pretrained("openai-community/gpt2").compile()


def tokens_in(prompts: list[str]) -> int:
    return sum(len(tokenizer().encode(prompt).ids) for prompt in prompts)


def other_requests() -> Iterator[tuple[str, str, str]]:
    """A thousand, each as what is wanted, the thing that it is about, and its id."""
    for brand, verb, thing in product(BRANDS, VERBS, THINGS):
        wish = " ".join(f"{verb} a {brand} {thing}".split())
        yield wish, thing, wish.replace(" a ", " ").replace(" ", "-")


def with_procedures(project: Path, folder: Path, count: int) -> Path:
    """A copy of a project of one procedure, filled up with others. Those about the same thing share two tools."""
    shutil.copytree(project, folder)
    for wish, thing, name in islice(other_requests(), count - 1):
        (folder / "procedures" / f"{name}.md").write_text(OTHER_PROCEDURE.format(wish=wish, thing=thing))
    with (folder / "tools.yaml").open("a") as tools:
        tools.writelines(OTHER_TOOLS.format(thing=thing) for thing in THINGS[: count - 1])
    return folder


def table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


class Bench:
    def __init__(self, http: aiohttp.ClientSession, mock: str, concurrency: int) -> None:
        self.http, self.mock, self.concurrency = http, mock, concurrency

    async def fetch(self, url: str, body: dict[str, str] | None = None) -> Any:
        async with self.http.request("POST" if body else "GET", url, json=body, raise_for_status=True) as response:
            return await response.json()

    async def wait_for(self, url: str) -> None:
        async with asyncio.timeout(60):
            while True:
                try:
                    await self.fetch(url)
                    return
                except aiohttp.ClientConnectionError:
                    await asyncio.sleep(0.002)

    async def converse(
        self, contender: Contender, url: str, order: str, tokens: list[int] | None = None
    ) -> list[float]:
        """Returns each turn's milliseconds. `tokens` gets those of all the model calls of each turn."""
        if contender.project:
            await self.fetch(f"{url}/v1/conversations", {"id": order})
        address = f"{url}/{'v1/conversations' if contender.project else 'threads'}/{order}/messages"
        times = []
        for text, wanted in SCRIPT:
            began = time.monotonic()
            answer = await self.fetch(address, {"text": text.format(order=order)})
            times.append((time.monotonic() - began) * 1000)
            replies = [reply["text"] for reply in answer["replies"]] if contender.project else [answer["reply"]]
            if len(replies) != 1 or wanted.format(order=order) not in replies[0]:
                raise SystemExit(f"{contender.name} answered {text!r} with {replies}")
            if tokens is not None:
                tokens.append(tokens_in((await self.fetch(f"{self.mock}/ledger"))["prompts"]))
        return times

    async def load(self, contender: Contender, url: str) -> None:
        orders = (f"A-{number}" for number in range(contender.conversations))

        async def customer() -> None:
            for order in orders:
                await self.converse(contender, url, order)

        await asyncio.gather(*(customer() for _ in range(self.concurrency)))

    async def index(self, contender: Contender, url: str) -> None:
        """A search makes Stepwell index the words of all turns so far, which it would otherwise do later."""
        if contender.project:
            await self.fetch(f"{url}/v1/search?text=zebra")

    async def measure(self, contender: Contender, folder: Path) -> dict[str, float]:
        port, db = free_port(), folder / f"{contender.name}.db"
        url, turns = f"http://127.0.0.1:{port}", contender.conversations * len(SCRIPT)
        env = {"MOCK_URL": self.mock, "DB": str(db), "LEAN": str(int(contender.lean)), "STEPWELL_API_KEY": KEY}
        command, began = contender.command(port, db), time.monotonic()
        with running(command, env | {"LANGSMITH_TRACING": "false"}) as pid:
            await self.wait_for(f"{url}/healthz")
            at_rest = {"startup_ms": (time.monotonic() - began) * 1000}
            tokens: list[int] = []
            await self.converse(contender, url, "A-90000", tokens)
            await asyncio.sleep(1)
            at_rest["idle_mib"] = memory_mib(pid)
            alone = [ms for n in range(ALONE) for ms in await self.converse(contender, url, f"A-{80_000 + n}")]
            await self.index(contender, url)
            await self.fetch(f"{self.mock}/ledger")

            cpu, size, began = cpu_ms(pid), stored_bytes(db), time.monotonic()
            await self.load(contender, url)
            seconds = time.monotonic() - began
            await self.index(contender, url)
            await asyncio.sleep(AFTERMATH_SECONDS)
            cpu, size, ledger = cpu_ms(pid) - cpu, stored_bytes(db) - size, await self.fetch(f"{self.mock}/ledger")
        if list(ledger["refunds"].values()) != [1] * contender.conversations:
            raise SystemExit(f"{contender.name} did not refund each order exactly once")
        figures = {
            "cpu_ms_per_turn": cpu / turns,
            "turns_per_s": turns / seconds,
            "model_calls_per_turn": ledger["model_calls"] / turns,
            "median_tokens_per_turn": statistics.median(tokens),
            "max_tokens_per_turn": max(tokens),
            "bytes_per_conversation": size // contender.conversations,
            "p50_ms": statistics.median(alone),
            "p99_ms": statistics.quantiles(alone, n=100)[-1],
        }
        return {name: round(figure, 3) for name, figure in (figures | at_rest).items()}


async def measure_all(contenders: list[Contender], concurrency: int) -> dict[str, dict[str, float]]:
    port = free_port()
    with running([sys.executable, "mock.py", str(port)], {}), tempfile.TemporaryDirectory() as folder:
        async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {KEY}"}) as http:
            bench = Bench(http, f"http://127.0.0.1:{port}", concurrency)
            await bench.wait_for(f"{bench.mock}/ledger")
            return {contender.name: await bench.measure(contender, Path(folder)) for contender in contenders}


def main() -> None:
    contenders = [
        Contender("stepwell", "Stepwell", 2000, project="sop"),
        Contender("stepwell_flow", "Stepwell, YAML with rules and `say`", 2000, project="flow"),
        Contender("stepwell_100", "Stepwell, 100 procedures", 128, project="sop", procedures=100),
        Contender("langgraph", "LangGraph", 128),
        Contender("langgraph_lean", "LangGraph, leanest", 128, lean=True),
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one line of JSON")
    parser.add_argument("--concurrency", type=int, default=32, help="conversations at a time")
    parser.add_argument("--only", choices=[contender.name for contender in contenders], action="append")
    options = parser.parse_args()
    chosen = [contender for contender in contenders if not options.only or contender.name in options.only]
    results = asyncio.run(measure_all(chosen, options.concurrency))
    rows = [[head, *(cell.format(**figures) for figures in results.values())] for head, cell in ROWS]
    print(json.dumps(results) if options.json else table(["", *(contender.title for contender in chosen)], rows))


if __name__ == "__main__":
    main()
