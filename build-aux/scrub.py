"""Takes a vendor's prose and the recording machine's names out of a session from a stub run.

Keys, types and records stay as they are, and so does the stub's own text.
"""

import getpass
import json
import platform
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HOME = "/home/dev"
REPLACED = "[vendor text]"

# Longer than this is prose, and not a label such as "Exit code: 1".
LABEL_WORDS = 6
LABELS_WORDS = 40

# Where a session holds what was said and done. Elsewhere even a short sentence is the vendor's.
SPOKEN_KEY = re.compile(
    r"(?i)(^|content|text|input|output|result|error|stdout|stderr|message|arguments|command"
    r"|title|summary)$"
)
TAGGED = re.compile(r'\s*((?:</?[\w-]+(?: \w+="[^"]*")*>)*)(.*?)((?:</[\w-]+>)*)\s*')
FOREIGN_PATH = re.compile(r"(?<![\w.~/])/(home|Users|root|opt|nix|var|private|mnt)/[^\s\"'\\:<>]+")


def list_own_lines(script: dict[str, Any]) -> list[str]:
    """All that the stub says, and that its commands print, longest first."""
    texts = [script["prompt"], *script["project"].values()]
    tools = json.loads((Path(__file__).parent.parent / "data/prebump/tools.json").read_bytes())
    texts += [value for value in tools["arguments"].values() if isinstance(value, str)]
    with tempfile.TemporaryDirectory() as project:
        for name, text in script["project"].items():
            Path(project, name).write_text(text, encoding="utf-8")
        for step in script["steps"]:
            texts += [step.get(key, "") for key in ("reasoning", "text", "command")]
            done = subprocess.run(
                ["/bin/sh", "-c", step.get("command", "") + " 2>&1"],
                cwd=project,
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
            texts.append(done.stdout)
    lines = {line for text in texts for line in text.splitlines() if " " in line.strip()}
    return sorted(lines, key=len, reverse=True)


class Scrubber:
    def __init__(self, script: dict[str, Any], sandbox: str) -> None:
        self.own = re.compile("|".join(map(re.escape, list_own_lines(script))))
        self.marker = re.compile(f"(?<={re.escape(script['prompt'])}) \\(\\w+\\)")

        # Agents also name folders after the path, each with separators of its own.
        self.sandbox = re.compile(r"([\W_])" + r"[\W_]+".join(re.findall(r"[^\W_]+", sandbox)))
        self.machine = {platform.node(): "devbox", getpass.getuser(): "dev"}

    def place(self, text: str) -> str:
        """Moves paths into a plain home."""
        text = self.sandbox.sub(lambda match: HOME.replace("/", match[1]), text)
        text = FOREIGN_PATH.sub(
            lambda match: match[0] if f"{match[0]}/".startswith(HOME + "/") else "/opt/agent", text
        )
        return text.replace(platform.release(), "0.0.0")

    def count_foreign_words(self, line: str) -> int:
        return len(self.own.sub("", line).split())

    def prose(self, text: str) -> str:
        counts = [self.count_foreign_words(line) for line in text.split("\n")]
        if max(counts) <= LABEL_WORDS and sum(counts) <= LABELS_WORDS:
            return text

        # Readers know injected text by its tags.
        kept: list[str] = []
        is_mixed = self.own.search(text) is not None
        for line, count in zip(text.split("\n"), counts):
            tagged = TAGGED.fullmatch(line)
            if tagged and tagged[2] and not (is_mixed and count <= LABEL_WORDS):
                line = tagged[1] + REPLACED + tagged[3]
            if is_mixed or (line.strip() and [line] != kept[-1:]):
                kept.append(line)
        return "\n".join(kept)

    def value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self.place(name): self.value(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, key) for item in value]
        if not isinstance(value, str):
            return value
        if value in self.machine and re.search("(?i)user|host|machine", key):
            return self.machine[value]
        text = self.text(value)
        is_sentence = len(text.split()) > 2 and text[0] != "/" and not self.own.search(text)
        return REPLACED if is_sentence and not SPOKEN_KEY.search(key) else text

    def text(self, text: str) -> str:
        """Text that is JSON stays JSON, also where it is nested in a string."""
        try:
            parsed = json.loads(text) if text.lstrip().startswith(("{", "[")) else None
        except ValueError:
            parsed = None
        if parsed is None:
            return self.prose(self.marker.sub("", self.place(text)))
        scrubbed = self.value(parsed)
        if scrubbed == parsed:
            return text
        return json.dumps(scrubbed, ensure_ascii=False, separators=(",", ":"))
