"""Times the API's routes, and the commands that read a store, on a large one."""

import argparse
import json
import os
import re
import secrets
import statistics
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from large_store import multiply

SHOP = Path(__file__).resolve().parents[2] / "examples" / "shop"
REPEATS = 7
SOURCE = "procedures%2Fdamaged-item.yaml"
READS = f"""
    /v1/inbox /v1/inbox?view=with_staff /v1/inbox?view=unknown /v1/inbox?team=returns /v1/inbox?team=nobody
    /v1/inbox/counts /v1/approvals /v1/approvals?status=all /v1/approvals?status=withdrawn
    /v1/conversations /v1/conversations?status=closed /v1/conversations/copy-500 /v1/conversations/copy-500/story
    /v1/conversations/copy-500/trace /v1/conversations/copy-500/stream /v1/conversations/copy-500/export
    /v1/search /v1/search?text=order /v1/search?text=cracked+zebra /v1/search?text=a
    /v1/search?customer=c500@example.com /v1/search?status=escalated
    /v1/search?procedure=damaged-item-3&outcome=silent /v1/search?procedure=none
    /v1/search?before=2000-01-01T00:00:00Z /v1/search?text=order&status=active&outcome=error
    /v1/export?customer=c500@example.com /v1/changes
    /v1/statistics/runs?days=1 /v1/statistics/runs?days=14 /v1/statistics/runs?days=90 /v1/statistics/costs?days=90
    /v1/audit-log /v1/deliveries /v1/keys /v1/users /v1/session /v1/models /v1/settings /v1/tools /v1/releases
    /v1/sources /v1/sources/{SOURCE} /v1/sources/{SOURCE}/versions /v1/sources/{SOURCE}/compare?from=1&to=1
    /v1/drafts/{SOURCE} /v1/staff-only /healthz /readyz /metrics /openapi.json
""".split()


class EmptyHub(BaseHTTPRequestHandler):
    """Keeps the demo from downloading a model, which its samples do not need."""

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def offline() -> Iterator[dict[str, str]]:
    """An environment in which no model can be fetched."""
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub, tempfile.TemporaryDirectory() as cache:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "STEPWELL_CACHE": cache}
        hub.shutdown()


def report(what: str, times: list[float]) -> None:
    print(f"| `{what}` | {min(times):,.1f} | {statistics.median(times):,.1f} |", flush=True)


class Client:
    def __init__(self, address: str, key: str) -> None:
        self.address, self.opener = address, urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.opener.addheaders = [("Authorization", f"Bearer {key}")]

    def fetch(self, route: str, body: Any = None, method: str | None = None) -> bytes:
        """Of a stream, only the first line."""
        data = None if body is None else json.dumps(body).encode()
        with self.opener.open(urllib.request.Request(self.address + route, data, method=method)) as response:
            is_stream = response.headers.get_content_type() == "text/event-stream"
            return bytes(response.readline() if is_stream else response.read())

    def milliseconds(self, route: str, body: Any = None, method: str | None = None) -> float:
        began = time.perf_counter()
        self.fetch(route, body, method)
        return 1000 * (time.perf_counter() - began)

    def items(self, route: str) -> list[Any]:
        return list(json.loads(self.fetch(route))["items"][:REPEATS])


def time_reads(client: Client) -> None:
    for route in READS:
        report(f"GET {route}", [client.milliseconds(route) for _ in range(REPEATS)])


def untimed_reads(client: Client) -> list[str]:
    paths = [path for path, methods in json.loads(client.fetch("/openapi.json"))["paths"].items() if "get" in methods]
    timed = [route.partition("?")[0] for route in READS]
    return [path for path in paths if not any(re.fullmatch(re.sub(r"{.*?}", "[^/]+", path), route) for route in timed)]


def time_writes(client: Client) -> None:
    """Each is made on another conversation."""
    report("POST /v1/conversations", [client.milliseconds("/v1/conversations", {}) for _ in range(REPEATS)])
    ids = [found["id"] for found in client.items("/v1/conversations?status=escalated")]
    for action, body in [
        ("staff", {"text": "I will look into it."}),
        ("messages", {"text": "Thank you."}),
        ("events", {"name": "parcel.scanned"}),
        ("handback", {}),
        ("close", {}),
    ]:
        times = [client.milliseconds(f"/v1/conversations/{id}/{action}", body) for id in ids]
        report(f"POST /v1/conversations/ID/{action}", times)
    routes = [f"/v1/approvals/{approval['id']}" for approval in client.items("/v1/approvals")]
    report("POST /v1/approvals/ID", [client.milliseconds(route, {"decision": "reject"}) for route in routes])
    report("POST /v1/deliveries/retry", [client.milliseconds("/v1/deliveries/retry", {}) for _ in range(REPEATS)])


def time_publishing(client: Client) -> None:
    times: dict[str, list[float]] = {
        "PUT /v1/sources/PATH": [],
        "POST /v1/releases/review": [],
        "POST /v1/releases": [],
    }
    save, review, publish = times.values()
    for _ in range(3):
        source = json.loads(client.fetch(f"/v1/sources/{SOURCE}"))
        edit = {"text": f"{source['text']}# A comment.\n", "base": source["latest"]}
        save.append(client.milliseconds(f"/v1/sources/{SOURCE}", edit, "PUT"))
        review.append(client.milliseconds("/v1/releases/review", {}))
        publish.append(client.milliseconds("/v1/releases", {}))
    for what, taken in times.items():
        report(what, taken)


def time_commands(stepwell: Path, db: str, env: dict[str, str]) -> None:
    def milliseconds(command: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            words = [str(SHOP) if word == "DIR" else word for word in command.split()]
            began = time.perf_counter()
            done = subprocess.run([stepwell, *words, "--db", db], cwd=folder, env=env, capture_output=True, check=False)
            taken = 1000 * (time.perf_counter() - began)
        # A replay that finds a difference exits with 1.
        if done.returncode and b" differ" not in done.stdout:
            raise SystemExit(f"{command} failed: {done.stderr.decode()}")
        return taken

    for command in [
        "trace DIR",
        "trace DIR copy-500",
        "trace DIR --list",
        "export DIR copy-500",
        "export DIR --limit 1000",
        "export DIR --since 1h --limit 10",
        "replay DIR copy-500 --offline",
        "replay DIR --limit 1000 --offline",
    ]:
        report(f"stepwell {command}", [milliseconds(command) for _ in range(3)])
    # Another customer each time, since erasing nobody is an error.
    for command in [f"erase --customer c{600 + secrets.randbelow(1000)}", "backup --to FILE"]:
        report(f"stepwell {command}", [milliseconds(command)])


def measure(stepwell: Path, db: str, env: dict[str, str]) -> None:
    print(f"Load average: {os.getloadavg()[0]:.1f}\n\n| What | Fastest, ms | Median, ms |\n|---|---|---|")
    key, began = secrets.token_hex(16), time.perf_counter()
    command: list[str | Path] = [stepwell, "serve", SHOP, "--db", db, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env=env | {"STEPWELL_API_KEY": key}, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[-1] for line in server.stdout or [] if line.startswith("Listening on "))
            report("stepwell serve, until it listens", [1000 * (time.perf_counter() - began)])
            client = Client(address, key)
            report("the first search, which indexes the copies", [client.milliseconds("/v1/search?text=order")])
            time_reads(client)
            time_writes(client)
            time_publishing(client)
            time_commands(stepwell, db, env)
            print(f"\nGET routes that were not timed: {', '.join(untimed_reads(client))}")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwell", type=Path, help="the binary")
    parser.add_argument("db", help="a SQLite file, which is made if there is none, or the URL of a filled PostgreSQL")
    parser.add_argument("--conversations", type=int, default=100_000)
    arguments = parser.parse_args()
    stepwell, db = arguments.stepwell.resolve(), arguments.db
    with offline() as env:
        if "://" not in db and not Path(db := os.path.abspath(db)).exists():
            subprocess.run([stepwell, "demo", "--db", db], input="", env=env, capture_output=True, check=True)
            multiply(Path(db), arguments.conversations)
        measure(stepwell, db, env)


if __name__ == "__main__":
    main()
