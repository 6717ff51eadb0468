"""How large a project, and the files that the commands read, may be."""

import json

from capped import IS_THOROUGH, MIB, PATIENCE, Capped, flow

FLOW, PLAIN, PROMPT = "procedures/refund.yaml", "procedures/plain.md", "agents/main.prompt"
LAUGHS = "a0: &a0 [ha, ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
REFS = {"$defs": {"a": {"type": "string"}}, "anyOf": [{"$ref": "#/$defs/a"}] * 25}


def deciding(rule: str) -> str:
    return flow(json.dumps([{"decide": [{"if": {"rule": rule}, "then": [{"say": "Yes."}]}]}]))


def doubling(n: int) -> object:
    """A tool that holds two copies of the one before."""
    steps = [{"prompt": "Again.", "tools": [{"ref": f"t{n - 1}"}]}] * 2 if n else [{"say": "Hi."}]
    return {"name": f"t{n}", "description": "Go on.", "then": steps}


def plain(steps: str) -> str:
    return f"Procedure: Plain\nTrigger: anything\n\n{steps}"


class Projects(Capped):
    def fails(self, words: str, *args: str) -> None:
        process = self.start(*args)
        told = process.communicate(timeout=PATIENCE)[0] + self.log()
        self.assertIn(process.returncode, (1, 2), told[:500])
        self.assertTrue(words in told, told[:500])

    def test_sources(self) -> None:
        for words, path, text in [
            ("2 MiB", FLOW, flow("[{say: Hi.}]") + "#" * 2 * MIB),
            ("2 MiB", "knowledge/long.md", "word " * MIB),
            ("64 levels", FLOW, flow("[" * 65 + "]" * 65)),
            ("recursion limit", FLOW, flow("[" * 500_000)),
            ("aliases", FLOW, LAUGHS),
            ("aliases", "tools.yaml", LAUGHS),
            ("aliases", "stepwell.yaml", LAUGHS),
            ("2000 steps", FLOW, flow(json.dumps([{"say": "Hi."}] * 2_001))),
            ("200 lines", PLAIN, plain("1. Ask.\n" + "   - and more\n" * 201)),
            ("20000 characters", PLAIN, plain("1. " + "Ask them. " * 2_001)),
            ("16 deep", PLAIN, plain("1. Ask.\n" + "".join(f"{'  ' * (n + 2)}- If they insist:\n" for n in range(18)))),
            (
                "24 times",
                "tools.yaml",
                json.dumps({"t": {"description": "T.", "python": "1", "parameters": {"a": REFS}}}),
            ),
            ("200 steps", PROMPT, "".join("{{#step Step " + str(n) + "}}Ask.{{/step}}\n" for n in range(201))),
            ("2000 pills", PROMPT, "{{TOOL:issue_refund}} " * 2_001),
            (
                "each ref replaced",
                FLOW,
                flow(json.dumps([{"prompt": "Ask.", "tools": [doubling(n)]} for n in range(40)])),
            ),
            ("is too large", FLOW, deciding(f"channel.matches('{'a' * 4_097}')")),
            ("is too large", FLOW, deciding("channel.matches('(a{1000}){1000}')")),
            ("too long", FLOW, deciding(f"channel == '{'a' * 16_384}'")),
            ("too long", FLOW, deciding(" || ".join(["true"] * 502))),
            ("nested", FLOW, deciding("size(" + "[" * 33 + "]" * 33 + ") > 0")),
        ]:
            with self.subTest(words=words, path=path):
                self.setUp()
                self.add_files({path: text})
                self.fails(words, "check")

    def test_a_whole_project(self) -> None:
        repeats = "a: &a " + "x" * 10_000 + "\nb: [" + "*a," * 1_500 + "]\n"
        for words, count, name, text in [
            ("256 MiB", 500, "knowledge/{}.md", "word " * (2 * MIB // 5)),
            ("1000 agents", 1_001, "agents/a{}.prompt", "Help."),
            ("aliases in this project", 100, "procedures/p{}.yaml", repeats),
            *[("100000 files", 100_001, "knowledge/{}.md", "")] * IS_THOROUGH,
        ]:
            with self.subTest(words):
                self.setUp()
                self.add_files({"original": text, name.format(0): text})
                for number in range(1, count):
                    (self.folder / name.format(number)).symlink_to(self.folder / "original")
                self.fails(words, "check")

    def test_a_source_that_is_sent_to_the_server(self) -> None:
        self.serve()
        for words, text in [("aliases", LAUGHS), ("64 levels", flow("[" * 65 + "]" * 65))]:
            checked = self.api("/v1/drafts/procedures%2Frefund.yaml/check", {"text": text})
            self.assertIn(words, json.dumps(checked["diagnostics"]))

    def test_an_sop(self) -> None:
        for words, text in [("sentences", "Ask for the order.\n" * 1_001), ("sentence", "Ask " * 1_001 + "them.")]:
            self.add_files({"sop.txt": text})
            self.fails(words, "draft", "sop.txt")

    def test_files_of_the_commands(self) -> None:
        for words, size, args in [
            ("2 MiB", 2 * MIB, ["test", ".", "large"]),
            ("1 MiB", MIB, ["draft", "large"]),
            ("32 MiB", 32 * MIB, ["import", "openapi", "large"]),
            ("64 MiB", 64 * MIB, ["route", "--cases", "large"]),
        ]:
            for length in [size + 1, 4_096 * MIB]:
                with self.subTest(args=args, length=length), (self.folder / "large").open("w") as sparse:
                    sparse.truncate(length)
                    self.fails(words, *args)
