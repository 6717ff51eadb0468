"""Plays customers against a real `stepwell serve` and the example shop, and judges by the shop's ledger."""

import argparse
import json
import math
import os
import re
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MAX_TURNS = 10
START_SECONDS = 1800  # The first start downloads the model.
ASKED_AT_STEP = {"find-order": "order", "1": "order", "choose": "choice"}
CHECKING = re.compile(r"Just to check, do you mean “(\w+)”")

Json = dict[str, Any]


@dataclass
class Api:
    url: str
    key: str = ""

    def call(self, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(self.url + path, data, headers), timeout=START_SECONDS) as response:
            return json.load(response)


@dataclass
class Played:
    status: str = "active"
    step: str | None = None
    choices: list[str] = field(default_factory=list)
    clarifications: int = 0
    checks: int = 0
    replies: list[str] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextmanager
def serving(command: list[str], port: int, env: dict[str, str]) -> Iterator[int]:
    """Runs a server until the block ends, and gives its process id."""
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{command[0]} did not start.")
                time.sleep(0.05)
            yield process.pid
        finally:
            process.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def cpu_seconds(pid: int) -> float:
    """Zero where there is no /proc."""
    stat = Path(f"/proc/{pid}/stat")
    ticks = stat.read_text().rpartition(")")[2].split()[11:13] if stat.exists() else []
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def wanted_actions(customer: Json) -> set[str]:
    """Only a refund can wait for approval."""
    waiting = {"refund"} if customer.get("status") == "awaiting_approval" else set()
    return waiting | {write.split()[0] for write in customer.get("writes", [])}


def next_line(customer: Json, played: Played, said: Counter[str]) -> str | None:
    """What the customer says now, or None if they leave."""
    if played.status not in ("active", "awaiting_confirmation"):
        return None
    if said["opening"] < len(customer["opening"]):
        asked = "opening"
    elif played.status == "awaiting_confirmation":
        asked = "confirm"
    elif played.replies and (checked := CHECKING.match(played.replies[-1])):
        played.checks += 1
        return "yes" if checked[1] in wanted_actions(customer) else "no"
    elif played.choices:
        played.clarifications += 1
        return str(customer.get("topic", "Damaged item"))
    else:
        asked = "idle" if played.step is None else ASKED_AT_STEP.get(played.step, "")
    lines: list[str] = customer.get(asked, [])
    said[asked] += 1
    # Asked once more than they have answers, they repeat the last one.
    patience = len(lines) + (asked != "idle")
    return lines[min(said[asked], len(lines)) - 1] if lines and said[asked] <= patience else None


def play(customer: Json, stepwell: Api, pid: int) -> Played:
    played, said = Played(), Counter[str]()
    path = "/v1/conversations/" + stepwell.call("/v1/conversations", {})["id"]
    while len(played.seconds) < MAX_TURNS and (line := next_line(customer, played, said)) is not None:
        began, cpu_before = time.monotonic(), cpu_seconds(pid)
        turn = stepwell.call(path + "/messages", {"text": line})
        played.seconds.append(time.monotonic() - began)
        played.cpu_seconds.append(cpu_seconds(pid) - cpu_before)
        played.status, played.step = turn["status"], stepwell.call(path).get("step")
        played.choices = [choice for reply in turn["replies"] for choice in reply.get("choices") or []]
        replies = [reply["text"] for reply in turn["replies"]]
        played.replies += replies
        played.transcript += [f"  > {line}  ({played.seconds[-1]:.1f} s)", *(f"    {reply}" for reply in replies)]
    return played


def judge(customer: Json, played: Played, ledger: list[Json]) -> tuple[list[str], int]:
    """What went wrong, and how many of the shop's actions the customer did not want."""
    done = Counter(f"{entry['action']} {entry['order_id']}" for entry in ledger)
    wanted = Counter[str](customer.get("writes", []))
    heard = "\n".join(played.replies).lower()
    faults = [f"WRONG ACTION {write}" for write in done - wanted] + [f"no {write}" for write in wanted - done]
    faults += [f"never said {words!r}" for words in customer.get("says", []) if words.lower() not in heard]
    faults += [f"said {words!r}" for words in customer.get("never_says", []) if words.lower() in heard]
    if played.status != customer.get("status", "active"):
        faults.append(f"ended {played.status}")
    elif played.status == "active" and played.step is not None:
        faults.append(f"stuck at {played.step}")
    return faults, (done - wanted).total()


def spread(seconds: list[float]) -> str:
    p90 = sorted(seconds)[math.ceil(0.9 * len(seconds)) - 1]
    return f"median {statistics.median(seconds):.2f} s, p90 {p90:.2f} s, longest {max(seconds):.2f} s"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the customers to play (default: all)")
    parser.add_argument("--customers", type=Path, default=HERE / "conversations.toml")
    parser.add_argument("--binaries", type=Path, default=ROOT / "target/release")
    parser.add_argument("--transcripts", action="store_true")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    customers = tomllib.loads(options.customers.read_text(encoding="utf-8"))
    if unknown := set(options.names) - set(customers):
        sys.exit(f"{options.customers} has no customer named {', '.join(sorted(unknown))}.")
    port, shop_port = free_port(), free_port()
    stepwell, shop = Api(f"http://127.0.0.1:{port}", secrets.token_hex(24)), Api(f"http://127.0.0.1:{shop_port}")
    results: list[tuple[Played, list[str], int]] = []
    with tempfile.TemporaryDirectory() as folder:
        serve = [str(options.binaries / "stepwell"), "serve", str(ROOT / "examples/shop")]
        serve += ["--listen", f"127.0.0.1:{port}", "--db", f"{folder}/live.db"]
        with serving(serve, port, {"SHOP_URL": shop.url, "STEPWELL_API_KEY": stepwell.key}) as pid:
            # Not timed: this turn waits for the model to load.
            play({"opening": ["Good morning, my delivery is damaged."]}, stepwell, pid)
            for name in options.names or customers:
                with serving([str(options.binaries / "stepwell-shop"), f"127.0.0.1:{shop_port}"], shop_port, {}):
                    played = play(customers[name], stepwell, pid)
                    faults, wrong = judge(customers[name], played, shop.call("/ledger"))
                results.append((played, faults, wrong))
                shown = played.transcript if options.transcripts else []
                print(f"{name}: {'; '.join(faults) or 'right'}", *shown, sep="\n", flush=True)
    right, wrong_actions = sum(not faults for _, faults, _ in results), sum(wrong for *_, wrong in results)
    seconds = [turn for played, *_ in results for turn in played.seconds]
    print(f"\nRight outcomes: {right} of {len(results)}\nWrong actions: {wrong_actions}")
    print(f"Asked which procedure was meant: {sum(played.clarifications for played, *_ in results)} times")
    print(f"Checked which option was meant: {sum(played.checks for played, *_ in results)} times")
    print(f"Warm turns: {len(seconds)}, {spread(seconds)}, at a load of {os.getloadavg()[0]:.1f}")
    print(f"Processor time a turn: {spread([turn for played, *_ in results for turn in played.cpu_seconds])}")
    return int(wrong_actions > 0 or right < 0.8 * len(results))


if __name__ == "__main__":
    sys.exit(main())
