"""A lost-property desk, served by the official MCP SDK.

    desk.py (stdio | sse | json) (new | old) [PORT]

An old desk turns down the 2026-07-28 revision before the SDK sees it, which leaves the handshake.
Over HTTP it prints its port, and wants the key in DESK_KEY.
"""

import json
import os
import socket
import sys
from typing import Annotated, Any

import anyio
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import BaseModel, Field
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

desk = MCPServer("desk", log_level="ERROR")


class Item(BaseModel):
    id: str
    what: str


class Address(BaseModel):
    street: str
    floor: int | None = None


@desk.tool(name="findItem", annotations=ToolAnnotations(read_only_hint=True))
def find_item(tag: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Tag"})]) -> Item | None:
    """Find an item by its tag."""
    return Item(id=tag, what="umbrella") if tag.startswith("Ü") else None


@desk.tool()
async def post_item(item_id: str, to: Address, ctx: Context[Any, Any], express: bool = False) -> dict[str, Any]:
    """Post an item to its owner."""
    await ctx.report_progress(1, 2)
    meta: dict[str, Any] = dict(ctx.request_context.meta or {})
    return {"item": item_id, "street": to.street, "express": express, "key": meta.get("stepwell/idempotency-key")}


@desk.tool()
def about(ctx: Context[Any, Any]) -> dict[str, Any]:
    """Describe this process."""
    revision = ctx.request_context.protocol_version
    return {"pid": os.getpid(), "revision": revision, "names": sorted(os.environ), "key": os.environ["DESK_KEY"]}


@desk.tool()
async def misbehave(how: str) -> str:
    """Go wrong."""
    if how == "refuse":
        raise ToolError("The desk is closed.")
    if how == "die":
        os._exit(1)
    if how == "hang":
        await anyio.sleep(60)
    return "x" * 3_000_000


def guarded(app: ASGIApp, is_old: bool) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope.get("headers", []))
        answer = app
        if scope["type"] == "http" and headers.get(b"authorization") != f"Bearer {os.environ['DESK_KEY']}".encode():
            answer = PlainTextResponse("Who are you?", 401)
        elif is_old and b"mcp-method" in headers:
            answer = PlainTextResponse("No session.", 400)
        await answer(scope, receive, send)

    return serve


def turn_down_probe() -> None:
    line = b"".join(iter(lambda: os.read(0, 1), b"\n"))
    error = {"code": -32601, "message": "No such method."}
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "error": error}), flush=True)


def main(transport: str, age: str, port: str = "0") -> None:
    if transport == "stdio":
        if age == "old":
            turn_down_probe()
        desk.run()
        return
    listener = socket.create_server(("127.0.0.1", int(port)))
    print(listener.getsockname()[1], flush=True)
    app = guarded(desk.streamable_http_app(json_response=transport == "json"), age == "old")
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
