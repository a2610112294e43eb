#!/usr/bin/env python3
"""Measure indexing and search beside ripgrep, and beside ccusage if that is installed.

A home that is not given is written by history.py into a temporary folder. One that is given needs a
manifest.json like history.py's, and is only read. Wrong totals or a lost word end the run.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HISTORY = Path(__file__).with_name("history.py")
MEBIBYTE = 1 << 20
HALF_REMEMBERED = "vs code gray levles look the same"
N_MISSPELT = 100


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float


class Home:
    """A history, with Driftwood's own folders kept outside it."""

    def __init__(self, program: Path, path: Path, scratch: Path) -> None:
        self.program, self.path = str(program.resolve()), path.resolve()
        self.own = Path(tempfile.mkdtemp(dir=scratch))
        self.manifest = json.loads((path / "manifest.json").read_text())
        self.environment = {"HOME": str(self.path), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        for kind in "CACHE", "CONFIG", "DATA", "STATE":
            self.environment[f"XDG_{kind}_HOME"] = str(self.own)

    def run(self, *command: str) -> Cost:
        start = time.perf_counter()
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{' '.join(command)} failed")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MEBIBYTE
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak)

    def driftwood(self, *arguments: str) -> Cost:
        return self.run(self.program, *arguments)

    def ask(self, *arguments: str) -> Any:
        command = [self.program, *arguments, "--json", "--no-refresh"]
        return json.loads(subprocess.check_output(command, env=self.environment))

    def index_afresh(self) -> Cost:
        shutil.rmtree(self.own / "driftwood", ignore_errors=True)
        return self.driftwood("index")

    def scan(self) -> Cost:
        return self.run("rg", "--hidden", "--no-ignore", "-liF", self.rare_word(), str(self.path))

    def rare_word(self) -> str:
        return str(self.manifest["needles"][-1]["query"])

    def verify(self) -> None:
        sessions = self.ask("list")
        if len(sessions) != self.manifest["sessions"]:
            sys.exit(f"{len(sessions)} sessions are listed, not {self.manifest['sessions']}")
        summed = {row["key"]: row["tokens"] for row in self.ask("usage", "--by", "agent")["rows"]}
        if summed != self.manifest["tokens"]:
            sys.exit(f"usage gives {summed}, not {self.manifest['tokens']}")
        for agent, wanted in self.manifest["tokens"].items():
            found = {kind: sum(s["tokens"][kind] for s in sessions if s["agent"] == agent) for kind in wanted}
            if found != wanted:
                sys.exit(f"{agent} has the tokens {found}, not {wanted}")
        for needle in self.manifest["needles"]:
            if [result["id"] for result in self.ask("search", needle["query"])] != [needle["id"]]:
                sys.exit(f"{needle['query']} is not found where it was planted")


def median(measure: Callable[[], Cost], runs: int) -> Cost:
    """One more run comes first, to warm the file cache."""
    costs = [measure() for _ in range(runs + 1)][1:]
    return Cost(statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.cpu_seconds for cost in costs),
                max(cost.peak_mebibytes for cost in costs))


def report(what: str, cost: Cost, peer: Cost | None = None, peer_name: str = "") -> None:
    ratio = f"{cost.seconds / peer.seconds:7.2f} × {peer_name}" if peer else ""
    print(f"{what:42}{cost.seconds * 1000:9.1f} ms{cost.cpu_seconds * 1000:9.0f} ms CPU{ratio}", flush=True)


def measure_indexing(home: Home, runs: int) -> Cost:
    ccusage = None
    if shutil.which("ccusage"):
        ccusage = median(lambda: home.run("ccusage", "daily", "--offline", "--json"), runs)
        report("ccusage", ccusage)
    first = median(home.index_afresh, runs)
    report("First index", first, ccusage, "ccusage")
    size = sum(path.stat().st_size for path in home.own.glob("driftwood/index*"))
    print(f"{'Peak memory':42}{first.peak_mebibytes:9.1f} MiB")
    print(f"{'Index size':42}{100 * size / home.manifest['bytes']:9.1f} % of the history")
    return first


def measure_larger(home: Home, first: Cost) -> None:
    home.scan()
    cost = home.index_afresh()
    report(f"First index of {home.manifest['bytes'] // MEBIBYTE} MiB", cost, first, "the first")
    print(f"{'Its peak memory':42}{cost.peak_mebibytes:9.1f} MiB"
          f"{cost.peak_mebibytes / first.peak_mebibytes:22.2f} × the first")
    home.verify()


def measure_blame(home: Home, ripgrep: Cost) -> None:
    """Of the file that most sessions changed. In a history with no edits, it finds nothing."""
    counts = Counter(path for session in home.ask("list") for path in session["edited_files"] if path[0] == "/")
    path, wanted = counts.most_common(1)[0] if counts else (str(HISTORY), 0)
    if len(home.ask("blame", path)["sessions"]) != wanted:
        sys.exit(f"blame does not give the {wanted} sessions that changed {path}")
    cost = median(lambda: home.driftwood("blame", "--no-refresh", "--json", path), 21)
    report(f"Blame, a file of {wanted} sessions", cost, ripgrep, "ripgrep")


def measure_inexact(home: Home, ripgrep: Cost) -> None:
    word, planted_in = home.rare_word(), home.manifest["needles"][-1]["id"]
    for what, arguments in (("middle of a word", [word[2:]]),
                            ("regular expression", ["--regex", rf"\w{word[1:]}\b"]),
                            ("close match", ["--close", word[0] + word[2] + word[1] + word[3:]])):
        if planted_in not in [result["id"] for result in home.ask("search", *arguments)]:
            sys.exit(f"{' '.join(arguments)} does not find {word}")
        cost = median(lambda: home.driftwood("search", "--no-refresh", "--json", *arguments), 21)
        report(f"Search, {what}", cost, ripgrep, "ripgrep")
    cost = median(lambda: home.driftwood("search", "--no-refresh", "--json", "--close", HALF_REMEMBERED), 9)
    report("Search, close match of seven words", cost, ripgrep, "ripgrep")


def misspell(word: str, dice: random.Random) -> str:
    at, letter = dice.randrange(1, len(word) - 1), dice.choice(string.ascii_lowercase)
    swapped, dropped = word[:at] + word[at + 1] + word[at] + word[at + 2:], word[:at] + word[at + 1:]
    return dice.choice([swapped, dropped, word[:at] + letter + word[at:], word[:at] + letter + word[at + 1:]])


def draw_misspelt(home: Home, n_words: range) -> list[str]:
    """Runs of words from the history's sentences, with a slip in the longest. None finds anything as it is."""
    dice, paths = random.Random(1), sorted(home.path.rglob("*.jsonl"))
    queries: list[str] = []
    for _ in range(20 * N_MISSPELT):
        with dice.choice(paths).open(errors="replace") as file:
            sentences = re.findall(r"(?: [a-z]{2,}){8}(?= )", file.read(MEBIBYTE))
        words = dice.choice(sentences).split()[:dice.choice(n_words)] if sentences else [""]
        longest = max(words, key=len)
        if len(longest) >= 5:
            words[words.index(longest)] = misspell(longest, dice)
            queries += [] if home.ask("search", *words) else [" ".join(words)]
        if len(queries) == N_MISSPELT:
            break
    return queries


def measure_misspelt(home: Home, ripgrep: Cost) -> None:
    for what, n_words in ("one word", range(1, 2)), ("two to seven words", range(2, 8)):
        costs = sorted((median(lambda: home.driftwood("search", "--no-refresh", "--json", "--close", query), 1)
                        for query in draw_misspelt(home, n_words)), key=lambda cost: cost.seconds)
        for rank, share in ("median", 0.5), ("ninth of ten", 0.9), ("slowest", 1):
            report(f"Close, {what}, {rank}", costs[round(share * (len(costs) - 1))], ripgrep, "ripgrep")


def measure_queries(home: Home) -> None:
    ripgrep = median(home.scan, 9)
    report("ripgrep, rare word", ripgrep)
    for what, query in (("rare word", home.rare_word()), ("common word", "the"),
                        ("common word in code", "return"), ("common phrase", '"of the"'),
                        ("four common words", "value error file name")):
        cost = median(lambda: home.driftwood("search", "--no-refresh", "--json", query), 21)
        report(f"Search, {what}", cost, ripgrep, "ripgrep")
    measure_blame(home, ripgrep)
    measure_inexact(home, ripgrep)
    measure_misspelt(home, ripgrep)
    report("Usage by day", median(lambda: home.driftwood("usage", "--no-refresh", "--json"), 21))
    report("Refresh, nothing changed", median(lambda: home.driftwood("index"), 21), ripgrep, "ripgrep")


def measure_added_line(home: Home) -> Cost:
    path = next(home.path.glob(".claude/projects/*/*.jsonl"))
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 50_000, 0))
        record = json.loads(file.readlines()[-1])

    def add_line() -> Cost:
        record.update(type="user", parentUuid=record["uuid"], uuid=f"added-{time.time_ns()}",
                      message={"role": "user", "content": "One more thing."})
        with path.open("a") as log:
            print(json.dumps(record), file=log)
        return home.driftwood("index")

    return median(add_line, 21)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driftwood", type=Path, help="the program, from an optimised build")
    parser.add_argument("--home", type=Path, help="the history to measure; 1 GiB by default")
    parser.add_argument("--larger", type=Path, help="a larger history, to compare with the first")
    parser.add_argument("--single", type=Path, help="one large Claude Code session, which is copied")
    parser.add_argument("--runs", type=int, default=3, help="of each slow step")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)

        def get_home(name: str, given: Path | None, mebibytes: float, *flags: str) -> Home:
            if given is None:
                subprocess.run([sys.executable, HISTORY, scratch / name, f"--mebibytes={mebibytes}", *flags],
                               check=True)
            elif flags:
                shutil.copytree(given, scratch / name)
            return Home(options.driftwood, given if given and not flags else scratch / name, scratch)

        # A child's peak memory is never less than its parent's, so this comes while the script is small.
        home = get_home("home", options.home, 1024)
        print(f"{home.manifest['sessions']} sessions, {home.manifest['bytes'] // MEBIBYTE} MiB")
        first = measure_indexing(home, options.runs)
        if options.larger:
            measure_larger(get_home("larger", options.larger, 0), first)
        home.verify()
        measure_queries(home)
        report("Format check", median(lambda: home.driftwood("check", "--skip-update"), 9), first, "the first index")

        small = measure_added_line(get_home("small", None, 0.1, "--single"))
        large = measure_added_line(get_home("large", options.single, 500, "--single"))
        report("A line added to a small session", small)
        report("A line added to a large session", large, small, "the small one")


if __name__ == "__main__":
    main()
