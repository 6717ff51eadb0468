"""The time until each page of the console shows its data, in Chromium."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from side_by_side.measure import KEY, table

from .commands import SIZES, filled
from .rig import Rig

PAGES = {
    "Inbox": "inbox",
    "Conversations": "conversations",
    "A conversation": "conversations/c-1",
    "Procedures": "procedures",
    "The editor": "procedures/procedures%2Fdamaged.md",
    "Releases": "releases",
    "Monitoring": "monitoring",
    "Settings": "settings",
    "People": "people",
}


def times(rig: Rig, size: int) -> list[float]:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        raise SystemExit("Install Chromium, or set CHROMIUM to its path.")
    with rig.serving(filled(rig, size)) as server:
        script = Path(__file__).with_suffix(".mjs")
        return list(
            json.loads(subprocess.check_output(["node", script, chromium, server.api.url, KEY, *PAGES.values()]))
        )


def measure(rig: Rig) -> str:
    columns = [times(rig, size) for size in SIZES]
    rows = [[title, *(f"{ms:,.0f} ms" for ms in row)] for title, *row in zip(PAGES, *columns, strict=True)]
    return table(["Page", *(f"Size {size:,}" for size in SIZES)], rows)
