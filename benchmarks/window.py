#!/usr/bin/env python3
"""Measure the window's start, its stalls, how soon it follows a store, and its cost while idle.

It needs Linux and Xvfb, and uses homes of its own.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path

# The text cursor blinks for ten seconds, and GLib retires spare threads after fifteen.
CALMING_SECONDS = 20


def write_session(home: Path, number: int, age: timedelta) -> None:
    """A small session of Pi, in one of forty projects."""
    moment = datetime.now(timezone.utc) - age
    project = f"project-{number % 40}"
    records: list[dict[str, object]] = [
        {"type": "session", "version": 3, "id": f"s{number}", "cwd": f"/work/{project}"}
    ]
    for turn in range(6):
        text = f"Step {turn} of task {number}: measure the tide at station {number * 7 + turn}."
        role = "assistant" if turn % 2 else "user"
        message = {"role": role, "content": [{"type": "text", "text": text}]}
        parent = f"m{turn - 1}" if turn else None
        records.append({"type": "message", "id": f"m{turn}", "parentId": parent, "message": message})

    stamp = {"timestamp": moment.isoformat()}
    path = home / ".pi/agent/sessions" / project / f"s{number}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record | stamp) + "\n" for record in records))
    os.utime(path, (moment.timestamp(), moment.timestamp()))


@contextmanager
def running(argv: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(argv, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_line(process: subprocess.Popen[str], part: str = "") -> list[str]:
    """The words of the next line that has this part."""
    for line in process.stdout or ():
        if part in line:
            return line.split()
    raise SystemExit(f"{process.args!r} ended early")


class Bench:
    def __init__(self, probe: Path, display: str, scratch: Path) -> None:
        self.argv = [str(probe)]
        self.scratch = scratch
        self.display = display

    def environment(self, home: Path, cache: str) -> dict[str, str]:
        return {
            "HOME": str(home),
            "PATH": "/nonexistent",
            "LANG": "C.UTF-8",
            "DISPLAY": self.display,
            "GSK_RENDERER": "cairo",
            "GDK_DEBUG": "gl-disable",
            "GTK_A11Y": "none",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DRIFTWOOD_MARKER_DIR": str(self.scratch / "markers/sessions"),
            "XDG_CACHE_HOME": str(self.scratch / cache),
            "XDG_DATA_HOME": str(self.scratch / "data"),
            "XDG_STATE_HOME": str(self.scratch / "state"),
        }

    def start(self, home: Path, cache: str) -> float:
        began = time.monotonic()
        with running(self.argv, self.environment(home, cache)) as window:
            return int(read_line(window)[1]) / 1e6 - began

    def index(self, home: Path, cache: str) -> None:
        began = time.monotonic()
        with running(self.argv, self.environment(home, cache)) as window:
            shown = int(read_line(window)[1]) / 1e6 - began
            words = read_line(window, "settled")
        settled, stall, cpu_stall = (int(word) / 1e6 for word in words[1:])
        print(f"  first rows after {shown:.2f} s, all indexed after {settled - began:.1f} s")
        print(f"  longest stall {stall * 1000:.0f} ms; in CPU time, {cpu_stall * 1000:.0f} ms")

    def follow(self, home: Path, cache: str, numbers: range) -> None:
        delays = []
        with running(self.argv, self.environment(home, cache)) as window:
            read_line(window, "settled")
            for number in numbers:
                time.sleep(2)
                began = time.monotonic()
                write_session(home, number, timedelta())
                delays.append(int(read_line(window, f"pi:s{number}")[1]) / 1e6 - began)
        print(f"A new session is painted after {statistics.median(delays):.2f} s")

    def idle(self, home: Path, cache: str, seconds: int) -> None:
        with running(self.argv, self.environment(home, cache)) as window:
            read_line(window, "settled")
            time.sleep(CALMING_SECONDS)
            before = read_threads(window.pid)
            time.sleep(seconds)
            after = read_threads(window.pid)
        busy, wakes = (
            sum(now[column] - before.get(thread, (0, 0))[column] for thread, now in after.items())
            for column in (0, 1)
        )
        print(f"Idle for {seconds} s: {busy / 1e7 / seconds:.3f}% of a core, {wakes} wake-ups")


def read_threads(pid: int) -> dict[str, tuple[int, int]]:
    """For each thread, its nanoseconds on a core and how often it got one."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    fields = {task.name: (task / "schedstat").read_text().split() for task in tasks}
    return {name: (int(words[0]), int(words[2])) for name, words in fields.items()}


def measure(bench: Bench, arguments: argparse.Namespace) -> None:
    empty, full = bench.scratch / "empty", bench.scratch / "full"
    empty.mkdir()
    for number in range(arguments.sessions):
        write_session(full, number, timedelta(minutes=20 * (number + 1)))
    bench.start(empty, "empty-cache")

    print(f"First start with {arguments.sessions:,} sessions:")
    bench.index(full, "full-cache")
    if arguments.home:
        print(f"First start on {arguments.home}:")
        bench.index(arguments.home.resolve(), "other-cache")

    pairs = [
        (bench.start(empty, "empty-cache"), bench.start(full, "full-cache"))
        for _ in range(arguments.runs)
    ]
    none, many = (statistics.median(times) for times in zip(*pairs))
    print(f"Start to first rows: {many:.3f} s; with no history {none:.3f} s; {many / none:.2f} x")
    bench.idle(full, "full-cache", arguments.idle)
    bench.follow(full, "full-cache", range(arguments.sessions, arguments.sessions + arguments.runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("build", type=Path, help="a build folder that has window-probe")
    parser.add_argument("--sessions", type=int, default=25_000)
    parser.add_argument("--runs", type=int, default=9, help="runs to take the median of")
    parser.add_argument("--idle", type=int, default=30, metavar="SECONDS")
    parser.add_argument("--home", type=Path, help="also index this history; it is only read")
    arguments = parser.parse_args()

    server = "Xvfb -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset".split()
    with tempfile.TemporaryDirectory() as scratch, running(server, dict(os.environ)) as xvfb:
        probe = arguments.build.resolve() / "window-probe"
        measure(Bench(probe, ":" + read_line(xvfb)[0], Path(scratch)), arguments)


if __name__ == "__main__":
    main()
