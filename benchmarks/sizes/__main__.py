"""Prints the tables of docs/performance.md that compare sizes."""

import argparse
import sys
import tempfile
from pathlib import Path

from side_by_side.measure import free_port, running

from . import commands, pages, turns
from .rig import Rig

PARTS = {
    "length": turns.by_length,
    "results": turns.by_result,
    "projects": turns.by_project,
    "commands": commands.measure,
    "pages": pages.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/wide", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    chosen, port = parser.parse_args().only or PARTS, free_port()
    with running([sys.executable, "-m", "sizes.backend", str(port)], {}), tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), port)
        for name in chosen:
            print(PARTS[name](rig), end="\n\n", flush=True)


main()
