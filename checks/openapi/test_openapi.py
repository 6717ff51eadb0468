"""Schemathesis sends what /openapi.json allows and forbids, and checks each answer against it.

For a longer run: EXAMPLES=200 SEED=7 python -m unittest discover checks/openapi
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import ClassVar

sys.path.append(str(Path(__file__).parent.parent / "integrations"))

from rig import KEY, Rig

FOR_ADMINS = "^/v1/(users|keys|audit-log|erasures|deliveries/retry)"
FOR_VISITORS = "^/v1/widget"
IN_A_PREVIEW = "^/v1/previews/"
ENDLESS = "/(stream|changes)$"


class OpenApi(Rig):
    settings = "channels: {widget: {origins: [https://shop.example]}}"
    files: ClassVar = {"agents/main.prompt": "You work in a shop. {{#step Greet}}Say hello.{{/step}}"}

    def fuzz(self, key: str, *selection: str, preview: str = "none") -> None:
        self.api("/v1/conversations", {"id": "c"})
        (self.folder / "openapi.json").write_bytes(self.call("/openapi.json").body)
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "--config-file",
            str(Path(__file__).with_name("schemathesis.toml")),
        ]
        command += ["run", "openapi.json", "--url", self.url, "--checks", "all", *selection]
        # A request that fits the schema may still hold a cursor, a path or a text that means nothing.
        command += ["--exclude-checks", "positive_data_acceptance"]
        command += ["--header", f"Authorization: Bearer {key}", "--header", "Origin: https://shop.example"]
        command += ["--max-examples", os.environ.get("EXAMPLES", "3"), "--seed", os.environ.get("SEED", "1")]
        command += ["--phases", "coverage,fuzzing" if "EXAMPLES" in os.environ else "fuzzing"]
        command += ["--suppress-health-check", "all", "--max-redirects", "0", "--generation-database", "none"]
        env = os.environ | {"NO_PROXY": "*", "PREVIEW": preview}
        run = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        print(run.stdout + run.stderr if run.returncode or "EXAMPLES" in os.environ else "", end="")
        self.assertEqual(run.returncode, 0)
        self.assertNotIn("ERROR", self.log())

    def test_the_routes_of_admins(self) -> None:
        self.fuzz(KEY, "--include-path-regex", FOR_ADMINS)

    def test_the_routes_of_visitors(self) -> None:
        token = self.request("/v1/widget/conversations", {}, {"Origin": "https://shop.example"})["token"]
        self.fuzz(token, "--include-path-regex", FOR_VISITORS, "--exclude-path-regex", ENDLESS)

    def test_the_routes_of_a_preview(self) -> None:
        self.fuzz(KEY, "--include-path-regex", IN_A_PREVIEW, preview=self.api("/v1/previews", {})["id"])

    def test_the_other_routes(self) -> None:
        # This key cannot change a connection, so no generated address is ever called.
        key = self.api("/v1/keys", {"name": "fuzz", "scopes": ["read", "converse", "supervise", "author"]})["key"]
        self.fuzz(key, "--exclude-path-regex", f"{FOR_ADMINS}|{FOR_VISITORS}|{IN_A_PREVIEW}|{ENDLESS}")
