"""The time of each command, on a project and inputs of the usual size and of ten times it."""

import json
import shutil
from itertools import islice
from pathlib import Path

from side_by_side.measure import other_requests, table

from . import projects
from .rig import Rig, script

SIZES = [100, 1_000]


def filled(rig: Rig, size: int) -> Path:
    """A project with this many procedures and scenarios and five times the articles, and a store beside it.

    The conversations are held before the project grows, which spares each turn the router.
    """
    project = rig.folder / f"filled-{size}"
    if not project.exists():
        with rig.serving(projects.grown(project, 12)) as server:
            for number in range(size):
                server.open(f"c-{number}")
                for turn in script(f"A-{10_000 + number}"):
                    server.say(f"c-{number}", *turn)
        shutil.rmtree(project)
        projects.grown(project, size, 5 * size)
    return project


def inputs(size: int) -> dict[str, str]:
    requests = list(islice(other_requests(), size - 1))
    arguments = json.dumps({"order_number": "A-100", "amount": 86.4})
    call = {"id": "1", "type": "function", "function": {"name": "issue_refund", "arguments": arguments}}
    transcript = [
        {"role": "user", "content": "Please refund A-100"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "{}"},
    ]
    steps = "".join(f"{n}. Ask whether they want to {wish}.\n" for n, (wish, _, _) in enumerate(requests[::10], 1))
    operation = {"summary": "Get one.", "responses": {"200": {"description": "It."}}}
    paths = {f"/{name}": {"get": operation | {"operationId": f"get-{name}"}} for _, _, name in requests}
    return {
        "cases.jsonl": "\n".join(json.dumps({"text": f"may I {wish}", "label": name}) for wish, _, name in requests),
        "transcripts.jsonl": f"{json.dumps(transcript)}\n" * size,
        "sop.txt": f"A survey\n\nUse this when a customer has time.\n\n{steps}",
        "survey.prompt": f"You hold a survey. Follow these steps:\n{steps}",
        "api.json": json.dumps({"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "paths": paths}),
    }


def times(rig: Rig, size: int) -> dict[str, float]:
    project = filled(rig, size)
    db, draft = project.with_suffix(".db"), shutil.copytree(project, rig.folder / f"draft-{size}")
    damaged = draft / "procedures" / "damaged.md"
    damaged.write_text(damaged.read_text().replace("$400000", "$300000"))
    for name, text in inputs(size).items():
        (rig.folder / name).write_text(text)
    rig.train_router(project)
    commands: dict[str, list[str | Path]] = {
        "`init`": ["init", f"new-{size}"],
        "`check`": ["check", project],
        "`explain`, of all": ["explain", project],
        "`diff`": ["diff", project, draft],
        "`test`": ["test", project],
        "`simulate --hostile`, 100 conversations": ["simulate", project, "--hostile", "--conversations", "100"],
        "`route`": ["route", project, "--cases", "cases.jsonl"],
        "`audit`": ["audit", project, "transcripts.jsonl"],
        "`draft`": ["draft", project, "sop.txt"],
        "`annotate`": ["annotate", "survey.prompt", "--dry-run"],
        "`import openapi`": ["import", "openapi", "api.json", project, "--dry-run"],
        "`trace`, of one": ["trace", project, "--db", db],
        "`trace --list`": ["trace", project, "--db", db, "--list"],
        "`export`": ["export", project, "--db", db],
        "`replay`, of a changed limit": ["replay", draft, "--db", db, "--offline"],
        "`backup`": ["backup", "--db", db, "--to", f"backup-{size}.db"],
        "`restore`": ["restore", "--db", f"restored-{size}.db", "--from", f"backup-{size}.db"],
        "`erase`, of one": ["erase", "--db", f"restored-{size}.db", "--conversation", "c-1"],
    }
    seconds = {title: rig.run(*words)[0] for title, words in commands.items()}
    typed = "\n".join(text for text, _ in script("A-100"))
    seconds["`chat`, five turns"], said = rig.run("chat", project, "--db", f"chat-{size}.db", typed=typed)
    if "R-A-100" not in said:
        raise SystemExit(f"The chat did not come to its refund: {said}")
    with rig.serving(project) as server:
        seconds["`serve`, taking in the folder"] = server.startup_ms / 1000
        copy = rig.folder / f"copy-{size}"
        copy.mkdir()
        seconds["`pull`, of all"] = rig.run("pull", copy, "--server", server.api.url)[0]
        shutil.copy(damaged, copy / "procedures")
        seconds["`push`, of one change"] = rig.run("push", copy, "--server", server.api.url)[0]
    with rig.serving(project) as server:
        seconds["`serve`, again"] = server.startup_ms / 1000
    return seconds


def measure(rig: Rig) -> str:
    columns = [times(rig, size) for size in SIZES]
    rows = [[title, *(f"{column[title]:.2f} s" for column in columns)] for title in columns[0]]
    return table(["Command", *(f"Size {size:,}" for size in SIZES)], rows)
