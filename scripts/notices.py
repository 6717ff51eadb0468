"""Prints the licences of the crates and npm packages that a release is built from. `scripts/release` runs it."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
LICENCE_FILES = ("licen", "copying", "notice", "unlicense")

# Its name and version, the licence that it declares, and its folder.
Package = tuple[str, str, Path]


def cargo(*args: str) -> str:
    return subprocess.run(["cargo", *args, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def crates() -> Iterator[Package]:
    tree = cargo("tree", "--package", "stepwell", "--edges", "normal", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", "host-tuple"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if crate["source"] and name in linked:
            yield name, crate["license"] or "see its text", Path(crate["manifest_path"]).parent


def npm_packages() -> Iterator[Package]:
    console = ROOT / "console"
    for path, package in json.loads((console / "package-lock.json").read_bytes())["packages"].items():
        if path and not package.get("dev") and (console / path).is_dir():
            name = path.rpartition("node_modules/")[2]
            yield f"{name} v{package['version']}", package.get("license", "see its text"), console / path


def main() -> None:
    by_text: defaultdict[bytes, list[str]] = defaultdict(list)
    for name, licence, folder in sorted([*crates(), *npm_packages()]):
        files = sorted(file for file in folder.iterdir() if file.name.lower().startswith(LICENCE_FILES))
        texts = [file.read_bytes().strip() for file in files if file.is_file()]
        for text in texts or [b"These packages name their licence, and carry no text of it."]:
            by_text[text].append(f"{name} ({licence})")
    for text, names in by_text.items():
        heading = "\n".join(["=" * 80, *names, "-" * 80, ""])
        sys.stdout.buffer.write(heading.encode() + text + b"\n\n")


if __name__ == "__main__":
    main()
