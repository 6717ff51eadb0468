"""Times the console's lists and dashboards on a large store.

The store is made of copies of the demo's sample conversations, each with its own customer and
order numbers, spread over 90 days, 21 procedures and a release a week.
"""

import argparse
import json
import os
import random
import re
import secrets
import sqlite3
import statistics
import subprocess
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SHOP = Path(__file__).resolve().parents[2] / "examples" / "shop"
HOUR = 3_600 * 10**9
HOURS = 90 * 24
VARIANTS = 7
REPEATS = 7
ROUTES = [
    "/v1/inbox",
    "/v1/inbox?view=with_staff",
    "/v1/inbox?team=returns",
    "/v1/inbox/counts",
    "/v1/approvals",
    "/v1/conversations",
    "/v1/conversations/copy-500/story",
    "/v1/search",
    "/v1/search?text=order",
    "/v1/search?text=cracked+zebra",
    "/v1/search?text=a",
    "/v1/search?customer=c500@example.com",
    "/v1/search?status=escalated",
    "/v1/search?procedure=damaged-item-3&outcome=silent",
    "/v1/search?before=2000-01-01T00:00:00Z",
    "/v1/search?text=order&status=active&outcome=error",
    "/v1/statistics/runs?days=1",
    "/v1/statistics/runs?days=14",
    "/v1/statistics/runs?days=30",
    "/v1/statistics/runs?days=90",
    "/v1/statistics/costs?days=90",
]


class EmptyHub(BaseHTTPRequestHandler):
    """Keeps the demo from downloading a model, which its samples do not need."""

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, *_: object, **__: object) -> None:
        pass


def play_samples(stepwell: Path, db: Path) -> None:
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "STEPWELL_CACHE": f"{db}.cache"}
        subprocess.run([stepwell, "demo", "--db", db], input="", env=env, capture_output=True, check=True)
        hub.shutdown()


def copy(db: sqlite3.Connection, sample: int, index: int, at: int, variant: int) -> None:
    number = db.execute(
        "INSERT INTO conversations (id, status, created_at, updated_at, last_seq)"
        " SELECT ?, status, ?, ?, last_seq FROM conversations WHERE number = ?",
        (f"copy-{index}", at, at, sample),
    ).lastrowid
    batches = db.execute("SELECT first_seq, last_seq, events FROM batches WHERE conversation = ?", (sample,))
    for first, last, events in batches.fetchall():
        own = re.sub(r'"email":"\w+@', f'"email":"c{index}@', events)
        own = re.sub(r"\b2[0-3]\d\d\b(?![-:])", str(100_000 + index), own)
        db.execute("INSERT INTO batches VALUES (?, ?, ?, ?)", (number, first, last, own))
    db.execute(
        "INSERT INTO runs SELECT ?, number, ?, procedure || ?, ?, step, state FROM runs WHERE conversation = ?",
        (number, at // HOUR, f"-{variant}", f"{at // HOUR // (7 * 24):016x}", sample),
    )
    db.execute(
        "INSERT INTO inbox (conversation, call, kind, team, since, detail)"
        " SELECT ?, call, kind, team, ?, detail FROM inbox WHERE conversation = ?",
        (number, at, sample),
    )
    db.execute(
        "INSERT INTO approvals (id, conversation, tool, args, requested_at) SELECT ?1 || '~2', ?1, tool, args, ?2"
        " FROM approvals WHERE conversation = (SELECT id FROM conversations WHERE number = ?3)",
        (f"copy-{index}", at, sample),
    )


def multiply(path: Path, count: int) -> None:
    dice, now = random.Random(1), time.time_ns()
    db = sqlite3.connect(path)
    with db:
        samples = [row[0] for row in db.execute("SELECT number FROM conversations WHERE id LIKE 'sample-%'")]
        for index in range(count):
            at = now - HOURS * HOUR * (count - index) // count
            copy(db, dice.choice(samples), index, at, dice.randrange(VARIANTS))
        db.execute("DELETE FROM run_counts")
        key = "hour, state, procedure, release, step"
        db.execute(f"INSERT INTO run_counts ({key}, runs) SELECT {key}, count(*) FROM runs GROUP BY {key}")
        hours = [(now // HOUR - back, checker) for back in range(HOURS) for checker in (0, 1)]
        db.executemany("INSERT INTO tokens VALUES (?1, ?2, 'model-' || ?2, 140, 90000 - 70000 * ?2, 9000, 5000)", hours)
    db.close()


def measure(stepwell: Path, db: Path) -> None:
    key = secrets.token_hex(16)
    command: list[str | Path] = [stepwell, "serve", SHOP, "--db", db, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, env={"STEPWELL_API_KEY": key}, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line.split()[-1] for line in server.stdout or [] if line.startswith("Listening on "))
            client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            client.addheaders = [("Authorization", f"Bearer {key}")]

            def milliseconds(route: str) -> float:
                began = time.perf_counter()
                with client.open(address + route) as response:
                    json.load(response)
                return 1000 * (time.perf_counter() - began)

            print(f"Catching up on the index of words: {milliseconds('/v1/search?text=order') / 1000:.1f} s")
            print(f"Load average: {os.getloadavg()[0]:.1f}\n\n| Route | Median, ms | Slowest, ms |\n|---|---|---|")
            for route in ROUTES:
                times = [milliseconds(route) for _ in range(REPEATS)]
                print(f"| `{route}` | {statistics.median(times):.0f} | {max(times):.0f} |")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepwell", type=Path, help="the binary")
    parser.add_argument("db", type=Path, help="the store, which is made if there is none")
    parser.add_argument("--conversations", type=int, default=100_000)
    arguments = parser.parse_args()
    if not arguments.db.exists():
        play_samples(arguments.stepwell, arguments.db)
        multiply(arguments.db, arguments.conversations)
    measure(arguments.stepwell, arguments.db)


if __name__ == "__main__":
    main()
