#!/usr/bin/env python3
"""Fail if code outside src/core/os depends on the operating system.

It refuses system headers, the calls that Windows lacks or does differently, tests for a platform,
and other ways to find the user's folders or to start a program than those of src/core/os.

Usage: check-platform.py [SOURCE-FOLDER]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

HEADERS = r"""
    (?:sys|linux|mach|mach-o|arpa|net|netinet)/.+ | gio/g(?:unix|win32|osx|desktop|filedesc).+
    | (?:unistd|fcntl|dirent|poll|signal|spawn|pthread|sched|pwd|grp|termios|pty|dlfcn|netdb|utime
    |glob|fnmatch|ftw|libgen|langinfo|strings|syslog|alloca|malloc|xlocale|libproc|glib-unix
    |windows|winsock2|io|direct|process)\.h
"""

# A header that is portable, such as <stdlib.h> or <glib/gstdio.h>, can declare these too.
CALLS = r"""
    [lf]?stat | g_l?stat | (?:g_)?open | openat | opendir | fdopen | fileno | pread | pwrite
    | flock | fcntl | ioctl | isatty | poll | pipe | dup2 | mmap | fsync | umask
    | link | symlink | readlink | realpath | renameat2? | mkdtemp | mkstemp | mkfifo
    | fork | exec[lv]p?e? | popen | system | wait(?:p?id) | setsid | prctl | sysctl
    | kill(?:pg)? | signal | sigaction | raise | get(?:p?pid|e?[ug]id) | (?:un)?setenv
    | (?:use|new|dup|free)locale | (?:local|gm)time_r | timegm | strptime
    | memmem | memrchr | strcasestr | strn?casecmp | mallopt | malloc_trim
    | W(?:IF\w+|EXITSTATUS|TERMSIG) | inotify_\w+ | g_(?:unix|win32)_\w+
    | g_spawn_(?:a?sync|command_line)\w* | g_subprocess_(?:newv?|launcher_new)
    | g_get_home_dir | g_get_user_\w+_dir | g_file_monitor(?:_file|_directory)?
"""

MACROS = r"""
    __(?:APPLE|MACH|linux|unix|GLIBC|CYGWIN|MINGW\d+|\w+BSD)__ | _WIN\d+ | _MSC_VER
    | G_(?:OS|PLATFORM)_\w+ | STD(?:IN|OUT|ERR)_FILENO | SIG(?:INT|TERM|HUP|KILL|PIPE|CHLD)
"""

TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")

# These two are matched with string literals in place.
LITERAL_RULES = [
    re.compile(rf"""\#[ ]*include[ ]*[<"](?P<name>{HEADERS})[>"]""", re.VERBOSE),
    re.compile(r'\b(?P<name>(?:g_)?getenv ?\("(?:HOME|XDG_\w+_(?:HOME|DIR))"\))'),
]
CODE_RULES = [
    re.compile(rf"(?<![\w.])(?<!->)(?P<name>{CALLS})[ ]*\(", re.VERBOSE),
    re.compile(rf"\b(?P<name>{MACROS})\b", re.VERBOSE),
]


def blank(text: str, starts: tuple[str, ...]) -> str:
    """Remove the comments or literals that begin with one of `starts`, keeping line numbers."""
    return TOKEN.sub(lambda m: "\n" * m[0].count("\n") if m[0].startswith(starts) else m[0], text)


def find_faults(text: str) -> Iterator[tuple[int, str]]:
    for rules, starts in ((LITERAL_RULES, ("/",)), (CODE_RULES, ("/", '"', "'"))):
        code = blank(text, starts)
        for rule in rules:
            for match in rule.finditer(code):
                yield code.count("\n", 0, match.start()) + 1, match["name"]


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1] / "src"
    status = 0
    for path in sorted(source.rglob("*")):
        if path.suffix in (".c", ".h", ".cpp") and source / "core" / "os" not in path.parents:
            for line, name in sorted(find_faults(path.read_text(encoding="utf-8"))):
                print(f"{path}:{line}: {name} belongs in src/core/os", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
