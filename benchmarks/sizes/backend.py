"""The side-by-side mock, with orders of any size and questions about articles: `python -m sizes.backend PORT`."""

import json
import sys

from aiohttp import web
from side_by_side import mock

from .projects import ARTICLE_ANSWER, LARGE_ORDERS

SCAN = {"status": "in transit", "place": "Sorting centre, north dock", "at": "2030-03-07T09:30:00Z", "parcel": 1}


async def chat(request: web.Request) -> web.Response:
    schema, said, system = await mock.heard(request)
    fields = schema["properties"] if schema else {}
    if "say" not in fields:
        # Asked for advice on a draft, it has none.
        return mock.completion(json.dumps({name: [] for name in fields}))
    if not said[-1].endswith("?"):
        return mock.completion(json.dumps(mock.for_stepwell(fields, said)))
    search = {"call": "search_knowledge", "args": {"query": said[-1]}}
    return mock.completion(json.dumps({"say": ARTICLE_ANSWER} if ARTICLE_ANSWER in system else search))


async def lookup_order(request: web.Request) -> web.Response:
    order = json.loads((await mock.lookup_order(request)).text or "")
    size = next((size for size, start in LARGE_ORDERS.items() if order["order_number"].startswith(start)), 0)
    history = [SCAN] * (size // len(json.dumps(SCAN, separators=(",", ":"))))
    order["history"] = [*history, SCAN | {"status": "delivered"}]
    return web.json_response(text=json.dumps(order, separators=(",", ":")))


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat)
    app.router.add_post("/tools/lookup_order", lookup_order)
    app.router.add_post("/tools/issue_refund", mock.issue_refund)
    app.router.add_get("/ledger", mock.take_ledger)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=None, access_log=None, keepalive_timeout=3600)
