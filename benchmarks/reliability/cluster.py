"""Real `stepwell serve` processes on one store, and a client that picks among them as a load balancer would."""

import asyncio
import base64
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

from .outside import Outside
from .postgres import Postgres

HERE = Path(__file__).parent
KEY = "a-key-for-the-reliability-checks"
HOOK_SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes for the checks!").decode()
PATIENCE = 60.0


@dataclass
class Answer:
    status: int
    body: Any
    retry_after: str | None


class Node:
    def __init__(self, name: str, folder: Path, project: Path, db: str, outside: Outside) -> None:
        self.name, self.url, self.log = name, "", folder / f"{name}.log"
        binary = os.path.abspath(os.environ["STEPWELL_BIN"])
        self.command = [binary, "serve", str(project), "--listen", "127.0.0.1:0", "--db", db]
        self.env = {"MOCK_URL": outside.url_for(name), "STEPWELL_API_KEY": KEY, "HOOK_SECRET": HOOK_SECRET}
        self.process: asyncio.subprocess.Process
        self.is_up = False

    async def start(self) -> None:
        with self.log.open("ab") as log:
            # Without `restore_signals`, a write past RLIMIT_FSIZE fails instead of ending the process.
            self.process = await asyncio.create_subprocess_exec(
                *self.command, env=self.env, stdout=subprocess.PIPE, stderr=log, restore_signals=False
            )
        assert self.process.stdout
        async for line in self.process.stdout:
            if line.startswith(b"Listening on "):
                self.url, self.is_up = line.split()[-1].decode(), True
                return
        raise RuntimeError(f"{self.name} did not start: {self.log.read_text()[-2000:]}")

    async def kill(self) -> int:
        """Returns how it ended, which is not SIGKILL if it had died already."""
        with suppress(ProcessLookupError):
            self.process.kill()
        self.is_up = False
        return await self.process.wait()


@dataclass
class Cluster:
    nodes: list[Node]
    outside: Outside
    http: aiohttp.ClientSession
    dice: random.Random
    # It holds the store and the logs.
    disk: Path
    postgres: Postgres | None

    async def ask(
        self, path: str, body: Any = None, *, later: bool = False, patience: float = PATIENCE
    ) -> Answer | None:
        """One request to a random node. `None` if none is up, the connection failed or the answer came too late."""
        if not (up := [node for node in self.nodes if node.is_up]):
            return None
        url = self.dice.choice(up).url + path
        method, headers = "GET" if body is None else "POST", {"Prefer": "respond-async"} if later else {}
        try:
            async with asyncio.timeout(patience), self.http.request(method, url, json=body, headers=headers) as got:
                return Answer(got.status, json.loads(await got.read()), got.headers.get("Retry-After"))
        except (aiohttp.ClientError, TimeoutError):
            return None

    async def must(self, path: str, body: Any = None, *, later: bool = False) -> Any:
        answer = await self.ask(path, body, later=later)
        if not answer or answer.status >= 300:
            raise RuntimeError(f"{path} answered {answer}")
        return answer.body


def write_project(folder: Path, webhooks: bool) -> Path:
    ours, theirs = HERE / "project", HERE.parent / "side_by_side" / "sop"
    for source in (theirs, ours):
        shutil.copytree(source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    (folder / "tools.yaml").write_text((theirs / "tools.yaml").read_text() + (ours / "tools.yaml").read_text())
    if not webhooks:
        (folder / "stepwell.yaml").write_text((ours / "stepwell.yaml").read_text().partition("webhooks:")[0])
    return folder


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    """Makes the folder a tmpfs. It stays as it is for a user who may not mount one."""
    command = ["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", str(folder)]
    mounted = shutil.which("mount") and subprocess.run(command, capture_output=True, check=False).returncode == 0
    try:
        yield
    finally:
        if mounted:
            subprocess.run(["umount", str(folder)], check=True)


@asynccontextmanager
async def running_cluster(
    database: str, nodes: int, *, seed: int = 1, slowest: float = 0, fillable: bool = False, webhooks: bool = True
) -> AsyncIterator[Cluster]:
    """`database` is `sqlite` or `postgres` for a new store, or what `--db` takes. The model and each write take up to
    `slowest` seconds."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stepwell-reliability-")))
        folder.chmod(0o755)
        project, disk = write_project(folder / "project", webhooks), folder / "disk"
        disk.mkdir()
        if fillable:
            stack.enter_context(small_disk(disk))
        postgres = Postgres(disk / "postgres") if database == "postgres" else None
        if postgres:
            await stack.enter_async_context(postgres.running())
        outside = Outside(random.Random(seed), slowest)
        await stack.enter_async_context(outside.serving())
        db = postgres.url if postgres else str(disk / "stepwell.db") if database == "sqlite" else database
        members = [Node(f"node-{number}", disk, project, db, outside) for number in range(nodes)]
        for node in members:
            await node.start()
            stack.push_async_callback(node.kill)
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={"Authorization": f"Bearer {KEY}"},
            timeout=aiohttp.ClientTimeout(),
        )
        yield Cluster(members, outside, await stack.enter_async_context(session), random.Random(seed), disk, postgres)
