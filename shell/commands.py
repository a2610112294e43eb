"""Reads the commands and their options from what `driftwood --help` prints."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass

COMMAND = re.compile(r"^  ([a-z][\w-]*)  +(\S.*)$", re.MULTILINE)
OPTION = re.compile(r"  (?:-(\w), )?--([\w-]+)(?:=(\S+))?  +(\S.*)")


@dataclass(frozen=True)
class Option:
    letter: str
    name: str
    value: str  # A placeholder such as FILE, choices such as "md|html", or "" for a flag.
    summary: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}", f"--{self.name}"] if self.letter else [f"--{self.name}"]


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    arguments: str  # Such as "SESSION TAG…".
    options: list[Option]

    @property
    def first_argument(self) -> str:
        return self.arguments.partition(" ")[0].strip("[]…")


def ask(program: str, *arguments: str) -> str:
    """In English, and in UTF-8 even where no locale has it."""
    environment = os.environ | {"LC_ALL": "C", "CHARSET": "UTF-8"}
    return subprocess.check_output([program, *arguments], env=environment, encoding="utf-8")


def parse_option(line: str) -> Option:
    match = OPTION.fullmatch(line)
    if match is None:
        sys.exit(f"Cannot read this option of --help: {line}")
    return Option(*match.groups(""))


def read_command(program: str, name: str, summary: str) -> Command:
    lines = ask(program, name, "--help").splitlines()
    options = [parse_option(line) for line in lines if line.startswith("  -")]
    return Command(name, summary, lines[1].partition("[OPTION…]")[2].strip(), options)


def read_commands(program: str) -> list[Command]:
    return [read_command(program, *found) for found in COMMAND.findall(ask(program, "--help"))]


def list_common_options(commands: list[Command]) -> list[Option]:
    """With no command the program runs `open`, which has no options of its own."""
    return next(command.options for command in commands if command.name == "open")
