#!/usr/bin/env python3
"""Stands in for `flatpak-spawn --host`, whose command gets none of the sandbox's variables.

The host's PATH has ~/host, which the sandbox's lacks.
"""

import os
import sys


def main(words: list[str]) -> None:
    home = os.environ["HOME"]
    environment = {"HOME": home, "PATH": f"{home}/host:/usr/bin:/bin", "WHERE": "host"}
    given: dict[str, str] = {}

    if words.pop(0) != "--host":
        sys.exit("flatpak-spawn: only --host leaves the sandbox")
    while words[0].startswith("-"):
        option, _, value = words.pop(0).partition("=")
        if option == "--directory":
            os.chdir(value)
        elif option == "--clear-env":
            environment.clear()
        elif option == "--env-fd":
            with open(int(value), encoding="utf-8") as entries:
                given = dict(entry.split("=", 1) for entry in entries.read().split("\0") if entry)
        elif option != "--watch-bus":
            sys.exit(f"flatpak-spawn: no option {option}")

    with open(f"{home}/spawned", "a", encoding="utf-8") as log:
        print(*words, file=log)
    os.execvpe(words[0], words, environment | given)


if __name__ == "__main__":
    main(sys.argv[1:])
