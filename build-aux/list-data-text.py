#!/usr/bin/env python3
"""Usage: build-aux/list-data-text.py >po/data-text.h

Lists the prose in data/ that people are shown, as C, since xgettext cannot read JSON.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parent.parent / "data"

# The files, the path to a member in each, and what to tell translators.
PROSE = [
    ("agents/*.json", "limits", "what cannot be read of an agent."),
    ("bench/published.json", "credit", "keep the names."),
    ("bench/published.json", "agents.format", "how an agent stores a session."),
    ("markers/*.json", "hooks.file", 'completes "Add this to %s".'),
    ("markers/*.json", "hooks.note", "advice on an agent's hooks."),
]


def find(value: Any, keys: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for element in value:
            yield from find(element, keys)
    elif not keys:
        yield value
    elif keys[0] in value:
        yield from find(value[keys[0]], keys[1:])


def main() -> None:
    lines = ["/* Written by build-aux/list-data-text.py for xgettext; never compiled. */", "/* clang-format off */"]
    for pattern, member, comment in PROSE:
        documents = [json.loads(path.read_bytes()) for path in DATA.glob(pattern)]
        for text in sorted(set(find(documents, member.split(".")))):
            if " " in text:  # A single word is a path or a name.
                lines += ["", f"/* Translators: {comment} */", f"N_ ({json.dumps(text, ensure_ascii=False)})"]
    sys.stdout.buffer.write("\n".join([*lines, ""]).encode())


if __name__ == "__main__":
    main()
