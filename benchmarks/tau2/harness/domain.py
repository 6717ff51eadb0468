"""A domain: its project here, and its data in the folder that the user gives."""

import argparse
import contextlib
import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from .airline import Airline
from .records import Json, RefusedError
from .retail import Retail
from .tools import Tools

HERE = Path(__file__).resolve().parent.parent
ROOT = HERE.parent.parent
TOOLS: dict[str, type[Tools]] = {"airline": Airline, "retail": Retail}


class Domain:
    def __init__(self, name: str, data_dir: Path) -> None:
        self.name = name.removesuffix("-v1")
        self.project = HERE / self.name
        self.data = data_dir / self.name
        self.writes = TOOLS[self.name].WRITES
        if not (self.data / "db.json").is_file():
            raise SystemExit(f"There is no {self.data / 'db.json'}. Give the folder that holds airline/ and retail/.")
        self.base: Json = json.loads((self.data / "db.json").read_bytes())

    def tasks(self) -> list[Json]:
        return list(json.loads((self.data / "tasks.json").read_bytes()))

    def gold_writes(self, task: Json) -> list[Json]:
        return [action for action in task["evaluation_criteria"]["actions"] or [] if action["name"] in self.writes]

    def after(self, actions: Iterable[Json] = ()) -> Tools:
        """The tools on a copy of the database, once these actions have run or been refused."""
        tools = TOOLS[self.name](self.base)
        for action in actions:
            with contextlib.suppress(RefusedError):
                tools.call(action["name"], action["arguments"])
        return tools


def arguments(description: str | None, *domains: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("domain", choices=[*TOOLS, *domains])
    parser.add_argument("data_dir", type=Path, help="the folder that holds airline/ and retail/")
    return parser


def stepwell() -> str:
    """The path of the program, which is built if need be."""
    if given := os.environ.get("STEPWELL"):
        return given
    release, debug = (ROOT / "target" / profile / "stepwell" for profile in ("release", "debug"))
    if not release.exists() and not debug.exists():
        subprocess.run(["cargo", "build", "-p", "stepwell", "--target-dir", "target"], cwd=ROOT, check=True)
    return str(release if release.exists() else debug)
