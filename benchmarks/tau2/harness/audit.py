"""Prints Stepwell's verdict on each write in a file of recorded conversations."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from .airline import NOW
from .domain import Domain, arguments, stepwell
from .records import Json
from .service import serving
from .tools import Tools

KEYS = ("conversation", "message_index", "tool", "verdict", "rule")


def parsed(arguments: Any) -> Any:
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return None


def recorded_calls(line: bytes) -> list[Json]:
    """A conversation's calls in order, each with whether the recorded service refused it."""
    conversation = json.loads(line)
    calls: list[Json] = []
    waiting: list[Json] = []
    for message in conversation["messages"] if isinstance(conversation, dict) else conversation:
        if made := [call.get("function", call) for call in message.get("tool_calls") or []]:
            waiting = [{"name": call["name"], "arguments": parsed(call.get("arguments"))} for call in made]
            calls += waiting
        elif message["role"] == "tool" and waiting:
            waiting.pop(0)["refused"] = str(message.get("content")).startswith("Error")
    return calls


def audit(domain: Domain, file: Path) -> list[Json]:
    """Runs `stepwell audit`, and answers its look-ups from the database as it stood at each write."""
    lines = file.read_bytes().split(b"\n")

    @functools.lru_cache(maxsize=1)
    def as_it_stood(line: int, calls_before: int) -> Tools:
        earlier = recorded_calls(lines[line - 1])[:calls_before]
        return domain.after(call for call in earlier if call["name"] in domain.writes and not call.get("refused"))

    command = [stepwell(), "audit", str(domain.project), str(file.absolute()), "--json", "--look-up", "--now", NOW]
    with serving(lambda sent: as_it_stood(int(sent["X-Audit-Line"]), int(sent["X-Audit-Calls-Before"]))) as env:
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=False)
    writes = [json.loads(line) for line in done.stdout.splitlines()]
    found_something = done.returncode == 1 and writes
    if done.returncode and not found_something:
        raise SystemExit(done.returncode)
    return writes


def main() -> int:
    parser = arguments(__doc__, "airline-v1")
    parser.add_argument("file", type=Path, help="one conversation on each line")
    parser.add_argument("--full", action="store_true", help="also print reason, needs_approval and confirmed")
    given = parser.parse_args()
    if not given.file.is_file():
        parser.error(f"There is no file {given.file}.")
    writes = audit(Domain(given.domain, given.data_dir), given.file)
    for write in writes:
        print(json.dumps(write if given.full else {key: write[key] for key in KEYS}))
    unconfirmed = sum(write["confirmed"] is False for write in writes)
    print(f"{unconfirmed} of {len(writes)} writes had no clear yes before them. --full shows which.", file=sys.stderr)
    return 0
