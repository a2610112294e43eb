#!/usr/bin/env python3
"""Make a Driftwood.app that needs no Homebrew, from a build that used Homebrew's libraries."""

from __future__ import annotations

import argparse
import json
import os
import platform
import plistlib
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from libraries import FRAMEWORKS, Libraries

HERE = Path(__file__).resolve().parent
ICON = HERE.parent / "data/icons/scalable/apps/dev.driftwood.Driftwood.svg"
ICON_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}
TOOLKIT_DATA = ("icons/Adwaita", "icons/hicolor/index.theme", "gtksourceview-5")


def run(*command: str | Path) -> bytes:
    return subprocess.check_output(command)


def make_icon() -> bytes:
    def block(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">4sI", kind, len(data) + 8) + data

    images = (block(kind, run("rsvg-convert", "-w", str(size), ICON)) for kind, size in ICON_SIZES.items())
    return block(b"icns", b"".join(images))


def make_plist(version: str, share: Path) -> bytes:
    languages = sorted(path.parts[-3] for path in share.glob("locale/*/LC_MESSAGES/driftwood.mo"))
    plist = plistlib.loads((HERE / "Info.plist").read_bytes())
    plist["CFBundleVersion"] = plist["CFBundleShortVersionString"] = version
    plist["CFBundleLocalizations"] = ["en", *languages]
    # Homebrew's libraries are built for the system that they are installed on.
    plist["LSMinimumSystemVersion"] = platform.mac_ver()[0].partition(".")[0] + ".0"
    return plistlib.dumps(plist)


def add_data(share: Path, installed: Path, brew: Path) -> None:
    shutil.copytree(installed / "share", share)
    for name in TOOLKIT_DATA:
        source = brew / "share" / name
        if source.is_dir():
            shutil.copytree(source, share / name, ignore=shutil.ignore_patterns("cursors"))
        elif source.exists():
            shutil.copyfile(source, share / name)

    # GTK aborts in the file chooser without its own schemas.
    schemas = share / "glib-2.0/schemas"
    for source in brew.glob("share/glib-2.0/schemas/org.gtk.gtk4.*.xml"):
        shutil.copyfile(source, schemas / source.name)
    run("glib-compile-schemas", schemas)


def add_modules(libraries: Libraries, resources: Path, brew: Path) -> None:
    """TLS and the image formats, which are loaded by name, so that no program links them."""
    for module in brew.glob("lib/gio/modules/libgiognutls.*"):
        libraries.add(module, resources / "gio" / module.name)

    loaders = sorted(brew.glob("lib/gdk-pixbuf-2.0/*/loaders/*.so"))
    cache = run("gdk-pixbuf-query-loaders", *loaders).decode()
    for loader in loaders:
        libraries.add(loader, libraries.folder / loader.name)
        cache = cache.replace(f'"{loader}"', f'"{FRAMEWORKS}/{loader.name}"')
    (resources / "loaders.cache").write_text(cache, encoding="utf-8")


def make_app(app: Path, installed: Path, version: str, brew: Path) -> None:
    resources = app / "Contents/Resources"
    libraries = Libraries(app / "Contents/Frameworks", brew)

    add_data(resources / "share", installed, brew)
    add_modules(libraries, resources, brew)
    for program in sorted(installed.glob("bin/*")):
        libraries.add(program, app / "Contents/MacOS" / program.name)
    (resources / "Driftwood.icns").write_bytes(make_icon())
    (app / "Contents/Info.plist").write_bytes(make_plist(version, resources / "share"))

    # Apple silicon runs no code whose signature an edit broke. This one names no developer.
    main_program = app / "Contents/MacOS/driftwood-window"
    parts = [path for path in libraries.copies.values() if path != main_program]
    run("codesign", "--force", "--sign", "-", *parts)
    run("codesign", "--force", "--sign", "-", app)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder, such as _build-run")
    build = parser.parse_args().build.resolve()
    app = build / "Driftwood.app"

    try:
        brew = Path(os.fsdecode(run("brew", "--prefix").strip()))
        version = json.loads(run("meson", "introspect", "--projectinfo", build))["version"]
        with tempfile.TemporaryDirectory() as stage:
            run("meson", "install", "-C", build, "--quiet", "--destdir", stage)
            installed = next(Path(stage).glob("**/bin/driftwood")).parent.parent
            shutil.rmtree(app, ignore_errors=True)
            make_app(app, installed, version, brew)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"make-app.py: {error}")
    print(app)


if __name__ == "__main__":
    main()
