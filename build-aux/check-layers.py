#!/usr/bin/env python3
"""Fail if an include runs the wrong way.

A folder of the core may not include GTK, or a folder that comes after it in src/core/meson.build.
A front end may include only driftwood.h of the core, and reaches the index only through the service.
driftwood.h may not pull in the core's internals.
A pane of the window may not include another pane, the window or the application.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
CORE = SOURCE / "core"
PUBLIC_HEADER = "driftwood.h"
INTERNAL = re.compile(
    r"^(pass|readers|records|library|index/storage)/|/dw-(catalog|inventory)\.h$|-private\.h$|sqlite"
)


def list_folders(part: Path) -> list[str]:
    return re.findall(r"^subdir\('([\w-]+)'\)", (part / "meson.build").read_text(), re.MULTILINE)


def list_sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".c", ".cpp", ".h"))


def list_includes(path: Path) -> list[str]:
    return re.findall(r'^#\s*include ["<](.+)[">]', path.read_text(), re.MULTILINE)


def check_folder(folder: Path, forbidden: Iterable[str]) -> Iterator[str]:
    prefixes = tuple(forbidden)
    for path in list_sources(folder):
        for header in list_includes(path):
            if header.startswith(prefixes):
                yield f"{path}: {folder.name} may not include {header}"


def check_front_end(folder: Path) -> Iterator[str]:
    for path in list_sources(folder):
        for header in list_includes(path):
            if header != PUBLIC_HEADER and (CORE / header).exists():
                yield f"{path}: include {PUBLIC_HEADER} in place of {header}"
        if re.search(r"\b(DwIndex|dw_index_open)\b", path.read_text()):
            yield f"{path}: use a DwService in place of the index"


def check_public(header: str, seen: set[str]) -> Iterator[str]:
    for included in list_includes(CORE / header):
        if INTERNAL.search(included):
            yield f"{CORE / header}: {PUBLIC_HEADER} pulls this in, so it may not include {included}"
        elif included not in seen and (CORE / included).exists():
            seen.add(included)
            yield from check_public(included, seen)


def main() -> int:
    faults: list[str] = []
    layers = list_folders(CORE)
    for position, layer in enumerate(layers):
        later = [f"{name}/" for name in layers[position + 1 :]]
        faults += check_folder(CORE / layer, [*later, PUBLIC_HEADER, "gtk/", "gdk/", "adwaita."])

    faults += check_public(PUBLIC_HEADER, set())
    faults += check_front_end(SOURCE / "cli")
    faults += check_front_end(SOURCE / "ui")

    folders = list_folders(SOURCE / "ui")
    for folder in folders:
        others = [f"{name}/" for name in folders if name not in (folder, "common", "jobs")]
        if folder != "window":
            faults += check_folder(SOURCE / "ui" / folder, others)

    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
