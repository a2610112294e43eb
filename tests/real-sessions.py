#!/usr/bin/env python3
"""Tries hooks, keeping and restoring on the agents' real programs, as found on PATH.

Each gets an empty home with the snippet of `driftwood hooks`, and the stub model. While it runs, its
session must be live and current. The session is then starred, deleted along with the index, and
restored byte for byte, and the agent must send the old conversation when it resumes.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DESCRIPTORS = Path(__file__).resolve().parent.parent / "data" / "agents"
MARKER = "driftwoodtrial"
TOKENS = {"input": 100, "output": 10}
LOOK = "driftwood current >$HOME/current; driftwood search --json is:live >$HOME/live"

# The stub goes on after the last step that a request repeats, so only a resumed session gets the third.
STEPS: list[Json] = [
    {"command": LOOK, "tokens": TOKENS},
    {"text": "High water is at noon.", "tokens": TOKENS},
    {"text": "Low water is at dusk.", "tokens": TOKENS},
]

# The arguments that resume without a terminal. OpenCode has a database, which is not restored.
RESUME: dict[str, list[str] | None] = {
    "claude": ["--resume", "{id}", "-p", "{prompt}"],
    "codex": ["exec", "--skip-git-repo-check", "resume", "{id}", "{prompt}"],
    "gemini": ["--resume", "{id}", "--approval-mode", "yolo", "-m", "pro", "-p", "{prompt}"],
    "opencode": None,
    "pi": ["--session", "{id}", "--provider", "stub", "--model", "stub-model", "-p", "{prompt}"],
}

# Codex runs a new hook only after a review, which needs a terminal.
HOOK_OPTIONS = {"codex": ["--dangerously-bypass-hook-trust"]}


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise AssertionError(f"{what}: {actual!r}, not {wanted!r}")


class Trial:
    """One agent in a home of its own."""

    def __init__(self, driftwood: Path, home: Path, agent: str) -> None:
        descriptor = json.loads((DESCRIPTORS / f"{agent}.json").read_bytes())
        driver = descriptor["prebump"]["drivers"][descriptor["prebump"]["driver"]]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])

        self.driftwood, self.home, self.agent = driftwood, home, agent
        self.program, self.stub = descriptor["installed_version_cmd"][0], driver["stub"]
        self.values = {"home": str(home), "url": f"http://127.0.0.1:{self.port}", "key": "made-up-key",
                       "prompt": f"When is the tide? {MARKER}", "session_id": str(uuid.uuid4())}
        self.environment = {"HOME": str(home), "PATH": f"{driftwood.parent}:{os.environ['PATH']}",
                            "LANG": "C.UTF-8", "SHELL": "/bin/sh", "DRIFTWOOD_MARKER_DIR": f"{home}/markers"}
        for name, value in (driver.get("environment", {}) | self.stub["environment"]).items():
            self.environment[name] = self.fill(value)
        (home / "project").mkdir()

    def fill(self, text: str) -> str:
        for name, value in self.values.items():
            text = text.replace(f"{{{name}}}", value)
        return text

    def run(self, command: list[str], text: str = "") -> str:
        done = subprocess.run(command, env=self.environment, cwd=self.home / "project", input=text,
                              capture_output=True, encoding="utf-8", timeout=300, check=False)
        if done.returncode != 0:
            raise AssertionError(f"{' '.join(command)} exited {done.returncode}\n{done.stderr}")
        return done.stdout

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.run([str(self.driftwood), *arguments, "--json"]))

    def converse(self, arguments: list[str], n_steps: int) -> str:
        script = self.home / "script.json"
        script.write_text(json.dumps({"steps": STEPS[:n_steps]}))
        stub = [f"{self.driftwood}-net", "stub", self.port, MARKER, str(script), f"{self.home}/stub.json"]
        agent = [self.program, *HOOK_OPTIONS.get(self.agent, []), *map(self.fill, arguments)]
        return self.run(stub + agent, self.fill(self.stub.get("input", "")))

    def set_up(self) -> None:
        files = {self.home / name: self.fill("\n".join(content) if isinstance(content, list) else json.dumps(content))
                 for name, content in self.stub.get("files", {}).items()}
        for hook in self.ask("hooks", self.agent)["files"]:
            path = self.home / hook["path"].removeprefix("~/")
            is_shared = path in files
            files[path] = json.dumps(json.loads(files[path]) | json.loads(hook["text"])) if is_shared else hook["text"]
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def try_hooks(self) -> Json:
        self.converse(self.stub["arguments"], 2)
        sessions: list[Json] = self.ask("list")
        expect(len(sessions), 1, "sessions")
        wanted = sessions[0]["id"]
        live = json.loads((self.home / "live").read_bytes())
        expect([session["id"] for session in live], [wanted], "live during the run")
        expect((self.home / "current").read_text(), f"{self.agent}:{wanted}\n", "current")
        expect(self.ask("search", "is:live"), [], "live after the run")
        return sessions[0]

    def try_restoring(self, session: Json, resume: list[str]) -> None:
        path = Path(session["path"])
        original = path.read_bytes()
        self.values["id"] = session["id"]
        self.ask("star", session["id"])
        shutil.rmtree(path.parent)
        shutil.rmtree(self.home / ".cache" / "driftwood")
        expect([found["missing"] for found in self.ask("search", "noon")], [True], "missing")

        self.ask("restore", session["id"])
        expect(path.read_bytes() == original, True, "the same bytes")
        expect(STEPS[2]["text"] in self.converse(resume, 3), True, "the old conversation was sent")
        expect([found["id"] for found in self.ask("search", "noon dusk")], [session["id"]], "resumed")
        expect(self.ask("usage")["total"]["tokens"]["output"], len(STEPS) * TOKENS["output"], "output tokens")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driftwood", type=Path, help="the built program")
    parser.add_argument("agents", nargs="*", help=f"of {', '.join(RESUME)}; all that are installed by default")
    options = parser.parse_args()
    agents = options.agents or [agent for agent in RESUME if shutil.which(agent)]
    if not agents or not all(agent in RESUME and shutil.which(agent) for agent in agents):
        sys.exit(f"This needs one of {', '.join(RESUME)} on PATH.")

    failures = 0
    for agent in agents:
        home = Path(tempfile.mkdtemp(prefix=f"driftwood-{agent}-")).resolve()
        try:
            trial = Trial(options.driftwood.resolve(), home, agent)
            trial.set_up()
            session = trial.try_hooks()
            if resume := RESUME[agent]:
                trial.try_restoring(session, resume)
            print(f"{agent}: hooks passed{', and so did restoring' if resume else ''}", flush=True)
            shutil.rmtree(home)
        except (AssertionError, OSError, subprocess.TimeoutExpired) as error:
            print(f"{agent}: FAILED in {home}: {error}", flush=True)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
