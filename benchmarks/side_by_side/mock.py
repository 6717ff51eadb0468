"""A model that answers at once and rightly, and the shop's two tools: `python mock.py PORT`."""

import json
import re
import sys
from collections import Counter
from datetime import date, timedelta
from typing import Any

from aiohttp import web

Json = dict[str, Any]

KEPT_PROMPTS = 20

counts: Counter[str] = Counter()
refunds: Counter[str] = Counter()
prompts: list[str] = []


def for_langgraph(fields: Json, said: list[str]) -> Json:
    order = re.search(r"\bA-\w+", said[-1])
    understood = {
        "procedure": "damaged_item" if "broken" in said[-1] else "other",
        "order_number": order and order.group(),
        "has_photo": False if "no photo" in said[-1] else None,
        "choice": "refund" if "refund" in said[-1] else None,
        "confirmed": said[-1] == "yes",
    }
    return {field: understood[field] for field in fields}


def for_stepwell(fields: Json, said: list[str]) -> Json:
    order = ["", *re.findall(r"\bA-\w+", " ".join(said))][-1]
    # The flow asks its own questions, and collects the remedy.
    is_flow = "remedy" in json.dumps(fields)
    answer: Json
    if "broken" in said[-1]:
        answer = {"start": "damaged", "confidence": 0.95, "reason": "It is broken.", "say": "What is the order number?"}
    elif order in said[-1]:
        answer = {
            "call": "lookup_order",
            "args": {"order_number": order},
            "step": "2",
            "say": "Could you send a photo?",
        }
    elif is_flow:
        answer = {"set": {"remedy": "refund" if "refund" in said[-1] else None}, "say": ""}
    elif "photo" in said[-1]:
        offer = "A replacement or a refund?"
        answer = {"note": "No photo.", "done": ["2"], "c1": False, "c2": False, "step": "5", "say": offer}
    elif "refund" in said[-1]:
        answer = {"done": ["5"], "call": "issue_refund", "args": {"order_number": order, "amount": 86.4}}
    else:
        answer = {"done": ["8"], "say": f"Your refund has the reference R-{order} and takes 5 days."}
    return {field: answer.get(field) for field in fields}


def completion(content: str) -> web.Response:
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return web.json_response(
        {"id": "1", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice], "usage": usage}
    )


async def heard(request: web.Request) -> tuple[Json | None, list[str], str]:
    """Counts the call, the agent's or the checker's. Gives its schema, the user's messages and the system text."""
    body = await request.json()
    counts["model_calls"] += 1
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if len(prompts) < KEPT_PROMPTS:
        text = "\n".join(message["content"] for message in body["messages"])
        prompts.append(text + (json.dumps(schema, separators=(",", ":")) if schema else ""))
    said = [message["content"] for message in body["messages"] if message["role"] == "user"]
    return schema, said, body["messages"][0]["content"]


async def chat(request: web.Request) -> web.Response:
    schema, said, system = await heard(request)
    if not schema:
        return completion(system.rpartition("Step: ")[2])
    fill = for_stepwell if "say" in schema["properties"] else for_langgraph
    return completion(json.dumps(fill(schema["properties"], said)))


async def lookup_order(request: web.Request) -> web.Response:
    counts["lookups"] += 1
    number, delivered = (await request.json())["order_number"], date.today() - timedelta(days=5)
    order = {"item": "Ceramic table lamp", "total": 86.40, "final_sale": False, "card_last4": "4417"}
    return web.json_response({"order_number": number, "delivered_on": str(delivered), **order})


async def issue_refund(request: web.Request) -> web.Response:
    number = (await request.json())["order_number"]
    refunds[number] += 1
    return web.json_response({"refund_id": f"R-{number}", "eta_days": 5})


async def take_ledger(_: web.Request) -> web.Response:
    """What has happened since this was last asked."""
    response = web.json_response({"model_calls": 0, **counts, "refunds": refunds, "prompts": prompts})
    for record in (counts, refunds, prompts):
        record.clear()
    return response


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat)
    app.router.add_post("/tools/lookup_order", lookup_order)
    app.router.add_post("/tools/issue_refund", issue_refund)
    app.router.add_get("/ledger", take_ledger)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=None, access_log=None)
