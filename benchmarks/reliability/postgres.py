"""A private PostgreSQL on a loopback port, with its default settings."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from side_by_side.measure import free_port


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://stepwell@127.0.0.1:{self.port}/postgres"
        self.programs = Path(
            os.environ.get("POSTGRES_BIN") or subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
        )
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None

    def run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.programs / program), "-D", str(self.folder / "data"), *arguments]
        return subprocess.run(command, user=self.user, cwd=self.folder, capture_output=True, text=True, check=False)

    def must(self, program: str, *arguments: str) -> None:
        if (done := self.run(program, *arguments)).returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")

    def start(self) -> None:
        """Does nothing if it is running."""
        if self.run("pg_ctl", "status").returncode:
            options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
            self.must("pg_ctl", "start", "--wait", "--log", str(self.folder / "postgres.log"), "-o", options)

    def crash(self) -> None:
        """No checkpoint is made, so the next start replays the log."""
        self.run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def pid(self) -> int:
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def create(self) -> None:
        self.folder.mkdir()
        if self.user:
            shutil.chown(self.folder, self.user)
        self.must(
            "initdb", "--username", "stepwell", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await asyncio.to_thread(self.create)
        try:
            await asyncio.to_thread(self.start)
            yield
        finally:
            # After a crash its shared memory would stay behind.
            await asyncio.to_thread(self.run, "pg_ctl", "stop", "--wait", "--mode", "fast")
