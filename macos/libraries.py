"""Copies the libraries that Mach-O files need into a bundle, and points the files at the copies."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

FRAMEWORKS = "@executable_path/../Frameworks"
SYSTEM = ("/usr/lib/", "/System/")
LOAD_COMMAND = re.compile(r"cmd (LC_\w+)\n.*\n *(?:name|path) (.+) \(offset \d+\)")
LINKS = ("LC_LOAD_DYLIB", "LC_LOAD_WEAK_DYLIB", "LC_REEXPORT_DYLIB", "LC_LOAD_UPWARD_DYLIB")


def read_load_commands(binary: Path) -> list[tuple[str, str]]:
    return LOAD_COMMAND.findall(subprocess.check_output(["otool", "-l", binary], text=True))


def locate(name: str, user: Path, search_path: list[str]) -> Path:
    for folder in search_path:
        path = Path(name.replace("@rpath", folder).replace("@loader_path", str(user.parent)))
        if path.is_file():
            return path.resolve()
    sys.exit(f"{user} needs {name}, which was not found")


class Libraries:
    def __init__(self, folder: Path, prefix: Path) -> None:
        self.folder = folder
        self.prefix = prefix
        self.copies: dict[Path, Path] = {}

    def add(self, original: Path, copy: Path) -> None:
        """Copies a program, module or library, with all that it needs."""
        original = original.resolve()
        if copy in self.copies.values():
            sys.exit(f"{original} and another file would both be {copy}")
        self.copies[original] = copy
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
        copy.chmod(0o755)

        commands = read_load_commands(original)
        search_path = [name for kind, name in commands if kind == "LC_RPATH"]
        edits = []
        for kind, name in commands:
            if kind == "LC_ID_DYLIB":
                edits += ["-id", f"{FRAMEWORKS}/{copy.name}"]
            elif kind == "LC_RPATH":
                edits += ["-delete_rpath", name]
            elif kind in LINKS and not name.startswith(SYSTEM):
                library = locate(name, original, [*search_path, str(self.prefix / "lib")])
                if library not in self.copies:
                    self.add(library, self.folder / library.name)
                edits += ["-change", name, f"{FRAMEWORKS}/{library.name}"]
        if edits:
            subprocess.run(["install_name_tool", *edits, copy], check=True)
