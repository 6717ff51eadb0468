"""Measure `stepwell route` on a labelled data set. docs/routing.md describes the data."""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    text: str
    label: str


class Routed(NamedTuple):
    label: str
    first: str
    decision: str


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [Case(row["text"], row["label"]) for row in rows]


def procedure_id(label: str) -> str:
    return "-".join("".join(c if c.isalnum() else " " for c in label.lower()).split())


def write_project(folder: Path, examples: list[Case], threshold: float | None) -> None:
    texts: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        texts[example.label].append(example.text)
    (folder / "procedures").mkdir()
    # JSON is YAML too.
    for label, own in texts.items():
        name = label.replace("_", " ")
        procedure = {"name": name, "trigger": name, "examples": own, "procedure": {"main": ["Help the customer."]}}
        path = folder / "procedures" / f"{procedure_id(label)}.yaml"
        path.write_text(json.dumps(procedure, ensure_ascii=False), encoding="utf-8")
    settings: dict[str, object] = {"name": "Routing benchmark"}
    if threshold is not None:
        settings["routing"] = {"clarify_below": threshold}
    (folder / "stepwell.yaml").write_text(json.dumps(settings), encoding="utf-8")


def route(stepwell: str, project: Path, cases: Path) -> list[Routed]:
    command = [stepwell, "route", str(project), "--cases", str(cases), "--json"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    answers = [json.loads(line) for line in output.splitlines()]
    return [
        Routed(procedure_id(case.label), answer["ranked"][0], answer["decision"])
        for case, answer in zip(read_cases(cases), answers, strict=True)
    ]


def report(routed: list[Routed], ids: set[str]) -> None:
    inside = [row for row in routed if row.label in ids]
    outside = [row for row in routed if row.label not in ids]
    figures = {
        "ranked first": [row.first == row.label for row in inside],
        "asked": [row.decision == "clarify" for row in inside],
        "right when not asked": [row.decision == row.label for row in inside if row.decision != "clarify"],
        "out-of-scope recall": [row.decision == "none" for row in outside],
        "out of scope but started": [row.decision in ids for row in outside],
    }
    for name, hits in figures.items():
        if hits:
            print(f"{name:26}{sum(hits) / len(hits):6.1%} of {len(hits)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with triggers.jsonl and dev.jsonl")
    parser.add_argument("stepwell", help="the stepwell binary")
    parser.add_argument("--cases", type=Path, help="route this file instead of dev.jsonl")
    parser.add_argument("--clarify-below", type=float, help="use this threshold instead of the default")
    args = parser.parse_args()

    examples = read_cases(args.data / "triggers.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder), examples, args.clarify_below)
        routed = route(args.stepwell, Path(folder), args.cases or args.data / "dev.jsonl")
    report(routed, {procedure_id(example.label) for example in examples})


if __name__ == "__main__":
    main()
