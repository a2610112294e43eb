#!/usr/bin/env python3
"""Print "N passed, N failed" for the test cases in Meson's testlog.json, which counts programs."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_RESULT = re.compile(r"^(ok|not ok) \d+(.*)$", re.MULTILINE)


def count_program(result: str, output: str) -> Counter[str]:
    cases: Counter[str] = Counter()
    for verdict, rest in TAP_RESULT.findall(output):
        if re.search(r"# (SKIP|TODO)", rest, re.IGNORECASE):
            cases["skipped"] += 1
        else:
            cases["passed" if verdict == "ok" else "failed"] += 1

    if result not in ("OK", "SKIP", "EXPECTEDFAIL"):
        # A crash, a leak or a timeout leaves no "not ok" line.
        cases["failed"] = max(cases["failed"], 1)
    elif not cases:
        cases["passed" if result == "OK" else "skipped"] = 1
    return cases


def main(log: Path) -> int:
    total: Counter[str] = Counter()
    for line in log.read_bytes().splitlines() if log.exists() else []:
        program = json.loads(line)
        total += count_program(program["result"], program.get("stdout") or "")

    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 0 if total["passed"] and not total["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
