"""Imports and calls the tools of `desk.py` through the binary in $STEPWELL_BIN.

python -m unittest discover checks/mcp
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

DESK = [sys.executable, str(Path(__file__).with_name("desk.py"))]
KEY = "desk-key-5c1e77"
# The procedures need no model. Were one asked, it would fail for want of this variable.
SETTINGS = 'models: {agent: {provider: openai, model: none, base_url: "${NO_MODEL_URL}"}}\n'
ABOUT = "{call: about}"


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Desk:
    """The cases that hold for every transport and revision."""

    class Cases(unittest.TestCase):
        transport = "stdio"
        age = "new"

        def setUp(self) -> None:
            self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
            self.env = {"PATH": os.environ["PATH"], "DESK_KEY": KEY, "UNRELATED_SECRET": "hush-hush"}
            (self.folder / "procedures").mkdir()
            (self.folder / "stepwell.yaml").write_text(SETTINGS)
            if self.transport == "stdio":
                self.server = ["--env", "DESK_KEY", "--", *DESK, "stdio", self.age]
            else:
                self.env["DESK_URL"] = f"http://127.0.0.1:{self.start_desk('0')}/mcp"
                self.server = ["${DESK_URL}", "--header", "Authorization: Bearer ${DESK_KEY}"]
            self.imported = self.stepwell("import", "mcp", *self.server)

        def start_desk(self, port: str) -> str:
            command = [*DESK, self.transport, self.age, port]
            self.desk = self.enterContext(subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True))
            self.addCleanup(self.desk.kill)
            assert self.desk.stdout
            self.port = self.desk.stdout.readline().strip()
            return self.port

        def command(self, *args: str) -> list[str]:
            return [os.path.abspath(os.environ["STEPWELL_BIN"]), *args]

        def stepwell(self, *args: str, typed: str = "", status: int = 0) -> str:
            ran = subprocess.run(
                self.command(*args),
                cwd=self.folder,
                env=self.env,
                input=typed,
                capture_output=True,
                text=True,
                timeout=120,
                check=False,
            )
            self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
            self.assertNotIn(KEY, ran.stdout + ran.stderr)
            return ran.stdout + ran.stderr

        def amend(self, tool: str, *lines: str) -> None:
            tools = self.folder / "tools.yaml"
            added = "".join(f"  {line}\n" for line in lines)
            tools.write_text(f"\n{tools.read_text()}".replace(f"\n{tool}:\n", f"\n{tool}:\n{added}"))

        def set_steps(self, *steps: str) -> None:
            flow = f"description: Help.\nstarts: first_message\nprocedure:\n  main: [{', '.join(steps)}, say: Done.]\n"
            (self.folder / "procedures/help.yaml").write_text(flow)

        def calls(self, *steps: str, typed: str = "Hello\n") -> list[tuple[str, Any]]:
            """What each call of a conversation came to."""
            self.set_steps(*steps)
            lines = self.stepwell("chat", "--json", typed=typed).splitlines()
            events = [json.loads(line) for line in lines if line.startswith("{")]
            return [(event["finding"], event["result"]) for event in events if event["type"] == "call_finished"]

        def begin_chat(self) -> "subprocess.Popen[str]":
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            chat = subprocess.Popen(self.command("chat", "--json"), cwd=self.folder, env=self.env, text=True, **pipes)
            self.enterContext(chat)
            self.addCleanup(chat.kill)
            return chat

        def next_result(self, chat: "subprocess.Popen[str]") -> Any:
            assert chat.stdin and chat.stdout
            print("Hello", file=chat.stdin, flush=True)
            events = map(json.loads, chat.stdout)
            last = next(event for event in events if event.get("finding") == "success" or event["type"] == "escalated")
            self.assertEqual(last["type"], "call_finished", last)
            return last["result"]

        def test_imported_tools_run_behind_the_gate(self) -> None:
            self.assertIn("write   find_item (findItem)\n          The server says that it only reads.", self.imported)
            self.assertIn("DESK_KEY", self.imported)
            self.amend("find_item", "effect: read")
            self.amend("post_item", "confirm: true")
            self.amend("about", "effect: read")
            steps = (
                ABOUT,
                ABOUT,
                "{call: find_item, with: {tag: Ü-7}}",
                '{call: post_item, with: {item_id: "{{ results.find_item.id }}", to: {street: Quay 1}, express: true}}',
            )
            (_, first), (_, second), (_, found), (_, posted) = self.calls(*steps, typed="Hello\nYes\n")
            self.assertEqual(first["revision"], "2025-11-25" if self.age == "old" else "2026-07-28")
            self.assertEqual((first["pid"], first["key"]), (second["pid"], "${DESK_KEY}"))
            self.assertEqual("UNRELATED_SECRET" in first["names"], self.transport != "stdio")
            self.assertEqual(found, {"id": "Ü-7", "what": "umbrella"})
            self.assertRegex(posted.pop("key"), "^[0-9a-f]{32}$")
            self.assertEqual(posted, {"item": "Ü-7", "street": "Quay 1", "express": True})

        def test_only_a_refusal_is_a_clean_failure(self) -> None:
            tools = self.folder / "tools.yaml"
            tools.write_text(tools.read_text().replace("tool: misbehave", "tool: misbehave" + self.timeout_line()))
            self.amend("find_item", "effect: read")
            look_up = "{call: find_item, with: {tag: none}, attempts: 1, otherwise: [end]}"
            self.assertEqual(self.calls(look_up), [("empty", None)])
            for how, finding, words in [
                ("refuse", "failure", "The desk is closed."),
                ("flood", "unknown", "larger than"),
                ("hang", "unknown", "did not answer within"),
                ("die", "unknown", "MCP server"),
            ]:
                with self.subTest(how):
                    [call] = self.calls(f"{{call: misbehave, with: {{how: {how}}}, attempts: 1, otherwise: [end]}}")
                    self.assertEqual(call[0], finding, call)
                    self.assertIn(words, call[1])

        def timeout_line(self) -> str:
            is_inline = "tool: misbehave}" in (self.folder / "tools.yaml").read_text()
            return ", timeout: 4s" if is_inline else "\n    timeout: 4s"

        def test_a_server_that_was_killed_is_used_again(self) -> None:
            # A call can still go into the pipe of a server that is dying. Only a read is then tried again.
            self.amend("about", "effect: read")
            self.set_steps(ABOUT, "say: And?", "wait: message", ABOUT)
            chat = self.begin_chat()
            first = self.next_result(chat)["pid"]
            os.kill(first, 9)
            self.wait_for_end(first)
            if self.transport != "stdio":
                self.start_desk(self.port)
            second = self.next_result(chat)["pid"]
            self.assertNotEqual(first, second)
            if self.transport == "stdio":
                chat.kill()
                self.wait_for_end(second)

        def wait_for_end(self, pid: int) -> None:
            deadline = time.monotonic() + 60
            while is_running(pid):
                self.assertLess(time.monotonic(), deadline, "The desk is still running.")
                time.sleep(0.05)


class Stdio(Desk.Cases):
    def test_a_second_import_changes_nothing(self) -> None:
        before = (self.folder / "tools.yaml").read_bytes()
        self.assertIn("Added 0 tools", self.stepwell("import", "mcp", *self.server))
        self.assertEqual((self.folder / "tools.yaml").read_bytes(), before)


class OldStdio(Desk.Cases):
    age = "old"


class Http(Desk.Cases):
    transport = "sse"

    def test_a_key_that_is_typed_out_stays_out_of_the_file(self) -> None:
        self.assertIn("401", self.stepwell("import", "mcp", "${DESK_URL}", status=1))
        (self.folder / "tools.yaml").unlink()
        shown = self.stepwell("import", "mcp", "${DESK_URL}", "--header", f"Authorization: Bearer {KEY}")
        self.assertIn("MCP_AUTHORIZATION", shown)
        self.assertNotIn(KEY, (self.folder / "tools.yaml").read_text())


class OldHttp(Desk.Cases):
    transport, age = "sse", "old"


class OldHttpWithoutStreams(Desk.Cases):
    transport, age = "json", "old"
