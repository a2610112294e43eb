#!/usr/bin/env python3
"""Fail if a folder of the core includes one that comes after it in src/core/meson.build, or GTK."""

import re
import sys
from pathlib import Path

CORE = Path(__file__).resolve().parent.parent / "src" / "core"


def main() -> int:
    folders = re.findall(r"^subdir\('(\w+)'\)", (CORE / "meson.build").read_text(), re.MULTILINE)
    faults = [
        f"{path}: {folder} may not include {included}"
        for position, folder in enumerate(folders)
        for path in sorted((CORE / folder).rglob("*.[ch]*"))
        for included in re.findall(r'^#include ["<](\w+)[/.]', path.read_text(), re.MULTILINE)
        if included in (*folders[position + 1 :], "gtk", "gdk", "adwaita")
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
