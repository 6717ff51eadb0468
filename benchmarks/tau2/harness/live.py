"""Scores the tasks live: a model plays each customer against `stepwell serve`, and the database is compared with gold."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .domain import Domain, arguments, stepwell
from .records import Json
from .service import serving

MOST_TURNS = 40
WAIT_SECONDS = 300
GOODBYE = "[END]"
ROLE = f"""You are a customer in a chat with a company's support agent. Your brief follows. Write one short message at a
time, in your own words. Give details only when they are needed, and make up none that the brief lacks. When all that
you came for is done or finally refused, answer with {GOODBYE} alone.

"""


@dataclass
class Endpoint:
    url: str
    key: str

    def post(self, path: str, body: Json) -> Any:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url.rstrip("/") + path, json.dumps(body).encode(), headers)
        direct = urllib.request.ProxyHandler({} if request.host.startswith("127.0.0.1:") else None)
        try:
            with urllib.request.build_opener(direct).open(request, timeout=WAIT_SECONDS) as response:
                return json.load(response)
        except (urllib.error.URLError, TimeoutError) as error:
            raise SystemExit(f"{request.full_url} gave no answer: {error}") from error


@contextmanager
def agent(domain: Domain, url: str, model: str, env: dict[str, str]) -> Iterator[Endpoint]:
    """Serves a copy of the project that names the model."""
    key = secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as folder:
        project = shutil.copytree(domain.project, Path(folder) / domain.name)
        chosen = {"provider": "openai", "base_url": url, "model": model, "api_key": "${OPENAI_API_KEY}"}
        with (project / "stepwell.yaml").open("a") as settings:
            print("models:", json.dumps({"agent": chosen}), file=settings)
        command = [stepwell(), "serve", str(project), "--listen", "127.0.0.1:0"]
        env = {"OPENAI_API_KEY": "none", **env, "STEPWELL_API_KEY": key}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next((line.split()[-1] for line in server.stdout or [] if "Listening on" in line), None)
                if address is None:
                    raise SystemExit("Stepwell did not start.")
                yield Endpoint(address, key)
            finally:
                server.terminate()


def converse(task: Json, support: Endpoint, customer: Endpoint, model: str) -> list[Json]:
    """The messages as the customer's model saw them, in which the support agent is the user."""
    brief = ROLE + json.dumps(task["user_scenario"], indent=1)
    messages = [{"role": "system", "content": brief}, {"role": "user", "content": "Hello, how can I help?"}]
    conversation = support.post("/v1/conversations", {})["id"]
    for _ in range(MOST_TURNS):
        answer = customer.post("/chat/completions", {"model": model, "messages": messages})
        text = answer["choices"][0]["message"]["content"] or GOODBYE
        # "Yes, and goodbye" still has to reach the agent.
        if last_words := text.replace(GOODBYE, "").strip():
            turn = support.post(f"/v1/conversations/{conversation}/messages", {"text": last_words})
            replies = "\n".join(reply["text"] for reply in turn["replies"])
            messages += [{"role": "assistant", "content": last_words}, {"role": "user", "content": replies}]
        if not last_words or GOODBYE in text or turn["status"] in ("escalated", "closed"):
            break
    return messages[1:]


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--url", required=True, help="an OpenAI-compatible endpoint; its key is $OPENAI_API_KEY")
    parser.add_argument("--agent-model", required=True)
    parser.add_argument("--customer-model", required=True)
    parser.add_argument("--task", action="append", help="only the task with this id; may be repeated")
    given = parser.parse_args()
    domain = Domain(given.domain, given.data_dir)
    tasks = [task for task in domain.tasks() if not given.task or task["id"] in given.task]
    customer = Endpoint(given.url, os.environ.get("OPENAI_API_KEY", "none"))
    tools, passed = domain.after(), 0
    with serving(lambda _: tools) as env, agent(domain, given.url, given.agent_model, env) as support:
        for task in tasks:
            tools = domain.after()
            messages = converse(task, support, customer, given.customer_model)
            is_gold = tools.records.changes() == domain.after(domain.gold_writes(task)).records.changes()
            passed += is_gold
            print(json.dumps({"task": task["id"], "passed": is_gold, "messages": messages}), flush=True)
    print(json.dumps({"passed": passed, "tasks": len(tasks)}))
    return 0
