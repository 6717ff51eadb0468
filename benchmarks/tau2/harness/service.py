"""The tools over HTTP on this machine: `POST /TOOL`, with the arguments as JSON."""

import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from .records import NotFoundError, RefusedError
from .tools import Tools


def answer(tools: Tools, name: str, body: bytes) -> tuple[HTTPStatus, Any]:
    try:
        return HTTPStatus.OK, tools.call(name, json.loads(body or "{}"))
    except NotFoundError as error:
        return HTTPStatus.NOT_FOUND, str(error)
    except (RefusedError, ValueError) as error:
        return HTTPStatus.UNPROCESSABLE_ENTITY, str(error)


@contextmanager
def serving(tools_for: Callable[[Message], Tools]) -> Iterator[dict[str, str]]:
    """Serves the tools that a request's headers select, and gives the environment in which a project finds them."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, result = answer(tools_for(self.headers), self.path.removeprefix("/"), request)
            body = json.dumps(result).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield {**os.environ, "TAU2_URL": f"http://127.0.0.1:{server.server_port}"}
        finally:
            server.shutdown()
