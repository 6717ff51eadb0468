"""Has a scripted model take each task's gold writes through the procedures, on the real engine and this service."""

import itertools
import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .domain import ROOT, Domain, arguments
from .records import Json
from .service import serving
from .tools import Tools

PROCEDURES = {
    "book_reservation": "book",
    "cancel_reservation": "cancel",
    "send_certificate": "compensate",
    "update_reservation_baggages": "add-bags",
    "update_reservation_flights": "change-flights",
    "update_reservation_passengers": "change-passengers",
    "cancel_pending_order": "cancel-order",
    "exchange_delivered_order_items": "exchange-items",
    "modify_pending_order_address": "change-order-address",
    "modify_pending_order_items": "change-items",
    "modify_pending_order_payment": "change-payment",
    "modify_user_address": "change-default-address",
    "return_delivered_order_items": "return-items",
}
DONE = "done"


def call(tool: str, **args: Any) -> Json:
    return {"call": {"tool": tool, "args": args}}


def owner(tools: Tools, args: Json) -> Json:
    if "user_id" in args:
        return tools.get_user_details(args["user_id"])
    table = "orders" if "order_id" in args else "reservations"
    return tools.get_user_details(tools.records.get(table, args.get("order_id") or args["reservation_id"])["user_id"])


def airline_steps(tools: Tools, name: str, args: Json, reason: str) -> Iterator[Any]:
    """The moves before a write. Every identifier in it has to come from a look-up."""
    if name == "send_certificate":
        trips = [tools.records.get("reservations", key) for key in owner(tools, args)["reservations"]]
        yield from (call("get_reservation_details", reservation_id=trip["reservation_id"]) for trip in trips)
        first = trips[0]["flights"][0]
        yield from (DONE, call("get_flight_status", flight_number=first["flight_number"], date=first["date"]), DONE)
        return
    if "reservation_id" in args:
        yield call("get_reservation_details", reservation_id=args["reservation_id"])
    for leg in args.get("flights", []):
        flight = tools.records.get("flights", leg["flight_number"])
        yield call("search_direct_flight", origin=flight["origin"], destination=flight["destination"], date=leg["date"])
    yield from (DONE, {"set": {"cancel_reason": reason}} if name == "cancel_reservation" else DONE)


def retail_steps(tools: Tools, args: Json) -> Iterator[Any]:
    if "order_id" in args:
        yield from (call("get_order_details", order_id=args["order_id"]), DONE)
    if "new_item_ids" in args:
        items = tools.records.get("orders", args["order_id"])["items"]
        products = {item["product_id"] for item in items if item["item_id"] in args["item_ids"]}
        yield from (call("get_product_details", product_id=product) for product in sorted(products))
    yield DONE


def stated_reason(task: Json) -> str:
    """Why this customer would say that they cancel."""
    story = json.dumps(task["user_scenario"]).lower()
    is_ill = any(word in story for word in ("sick", "unwell", "health", "illness"))
    return "health" if is_ill else "weather" if "weather" in story else "change_of_plan"


class Player:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.tools = domain.after()
        self.engine: subprocess.Popen[str] | None = None

    def start(self, env: dict[str, str]) -> subprocess.Popen[str]:
        command = ["cargo", "run", "-q", "-p", "stepwell-audit", "--example", "scripted"]
        pipe = subprocess.PIPE
        self.engine = subprocess.Popen(command, cwd=ROOT, env=env, stdin=pipe, stdout=pipe, text=True)
        project = self.domain.project
        sources = {path.relative_to(project).as_posix(): path.read_text() for path in project.rglob("*.yaml")}
        print(json.dumps(sources), file=self.engine.stdin, flush=True)
        return self.engine

    def turn(self, task: Json, customer: str, moves: list[Any]) -> list[Json]:
        turn = {"conversation": f"task-{task['id']}", "customer": customer, "moves": moves}
        if self.engine and self.engine.stdout:
            print(json.dumps(turn), file=self.engine.stdin, flush=True)
            if events := self.engine.stdout.readline():
                return list(json.loads(events))
        raise SystemExit("The engine stopped.")

    def request(self, task: Json, action: Json, is_first: bool) -> str | None:
        """Asks for one write and agrees to it. Says why it did not run, if it did not."""
        name, args = action["name"], action["arguments"]
        user = owner(self.tools, args)
        if self.domain.name == "airline":
            known_as, identify = user["user_id"], {"set": {"user_id": user["user_id"]}}
            steps = airline_steps(self.tools, name, args, stated_reason(task))
        else:
            known_as, identify = user["email"], call("find_user_id_by_email", email=user["email"])
            steps = retail_steps(self.tools, args)
        moves = [{"start": PROCEDURES[name]}, *([identify] if is_first else []), *steps, call(name, **args)]
        events = self.turn(task, f"I am {known_as}. I have a request.", moves)
        if events[-1].get("status") == "awaiting_confirmation":
            events += self.turn(task, "Yes", [DONE, {"say": "Anything else?"}, DONE])
        else:
            self.turn(task, "Then leave it.", ["cancel"])
        started = {e["call"] for e in events if e["type"] == "call_started" and (e["tool"], e["args"]) == (name, args)}
        if any(e["type"] == "call_finished" and e["call"] in started and e["finding"] == "success" for e in events):
            return None
        troubles = (e for e in events if e["type"] in ("move_refused", "call_refused", "escalated", "step_failed"))
        return " ".join(str(e.get("reason") or e["why"]) for e in itertools.islice(troubles, 2)) or "It failed."

    def play(self, task: Json) -> Counter[str]:
        self.tools, writes = self.domain.after(), self.domain.gold_writes(task)
        tally = Counter(tasks=1, several=len(writes) > 1, writes=len(writes))
        for index, action in enumerate(writes):
            why = self.request(task, action, is_first=index == 0)
            tally["reached"] += why is None
            if why:
                print(f"Task {task['id']}, write {index + 1}, {action['name']}: {why}")
        tally["same"] += self.tools.records.changes() == self.domain.after(writes).records.changes()
        return tally


def main() -> int:
    given = arguments(__doc__).parse_args()
    player = Player(Domain(given.domain, given.data_dir))
    with serving(lambda _: player.tools) as env, player.start(env):
        tally = sum((player.play(task) for task in player.domain.tasks()), Counter[str]())
    print(f"{tally['reached']} of {tally['writes']} gold writes were reached.")
    print(f"{tally['same']} of {tally['tasks']} tasks ended in the gold state; {tally['several']} have several writes.")
    return 0
