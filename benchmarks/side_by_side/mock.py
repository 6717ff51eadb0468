"""A model that answers at once and rightly, and the shop's two tools: `python mock.py PORT`."""

import json
import re
import sys
from collections import Counter
from datetime import date, timedelta
from typing import Any

from aiohttp import web

Json = dict[str, Any]

KEPT_PROMPTS = 400

counts: Counter[str] = Counter()
refunds: Counter[str] = Counter()
prompts: list[tuple[str, str]] = []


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
    order = next(iter(re.findall(r"\bA-\w+", " ".join(said))), "")
    refund = {"call": "issue_refund", "args": {"order_number": order, "amount": 86.4}}
    turns: list[Json] = [
        {"start": "damaged", "confidence": 0.95, "reason": "It came broken.", "say": "What is the order number?"},
        {"call": "lookup_order", "args": {"order_number": order}, "step": "2", "say": "Could you send a photo?"},
        {
            "note": "No photo.",
            "done": ["2"],
            "c1": False,
            "c2": False,
            "step": "5",
            "say": "A replacement or a refund?",
        },
        {"done": ["5"], **refund} if "call" in fields and "set" not in fields else {"set": {"remedy": "refund"}},
        {"done": ["8"], "say": f"Your refund has the reference R-{order} and takes 5 days."},
    ]
    answer = turns[len(said) - 1]
    # The flow asks for the remedy in its own words, so there is nothing to add.
    if "remedy" in json.dumps(fields):
        answer = {"set": answer.get("set"), "say": ""} | (answer if len(said) < 3 else {})
    return {field: answer.get(field) for field in fields}


async def chat(request: web.Request) -> web.Response:
    body = await request.json()
    counts["model_calls"] += 1
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    said = [message["content"] for message in body["messages"] if message["role"] == "user"]
    if len(prompts) < KEPT_PROMPTS:
        text = "\n".join(message["content"] for message in body["messages"])
        prompts.append((said[-1], text + (json.dumps(schema, separators=(",", ":")) if schema else "")))
    if schema:
        fill = for_stepwell if "say" in schema["properties"] else for_langgraph
        content = json.dumps(fill(schema["properties"], said))
    else:
        content = body["messages"][0]["content"].rpartition("Step: ")[2]
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return web.json_response(
        {"id": "1", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice], "usage": usage}
    )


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
    response = web.json_response({**counts, "refunds": refunds, "prompts": prompts})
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
