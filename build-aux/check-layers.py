#!/usr/bin/env python3
"""Fail if an include runs the wrong way.

A folder of the core may not include GTK, or a folder that comes after it in src/core/meson.build.
A pane of the window may not include another pane, the window or the application.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"


def list_folders(part: Path) -> list[str]:
    return re.findall(r"^subdir\('([\w-]+)'\)", (part / "meson.build").read_text(), re.MULTILINE)


def find_faults(folder: Path, forbidden: Iterable[str]) -> Iterator[str]:
    """A header that is found in the core is no pane's, though both have a "usage" folder."""
    prefixes = tuple(forbidden)
    for path in sorted(folder.rglob("*.[ch]*")):
        for header in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            is_from_below = folder.parent.name == "ui" and (SOURCE / "core" / header).exists()
            if header.startswith(prefixes) and not is_from_below:
                yield f"{path}: {folder.name} may not include {header}"


def main() -> int:
    faults: list[str] = []
    layers = list_folders(SOURCE / "core")
    for position, layer in enumerate(layers):
        later = [f"{name}/" for name in layers[position + 1 :]]
        faults += find_faults(SOURCE / "core" / layer, [*later, "gtk/", "gdk/", "adwaita."])

    folders = list_folders(SOURCE / "ui")
    for folder in folders:
        others = [f"{name}/" for name in folders if name not in (folder, "common", "jobs")]
        if folder != "window":
            faults += find_faults(SOURCE / "ui" / folder, others)

    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
