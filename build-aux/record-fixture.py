#!/usr/bin/env python3
"""Turns the sessions of a stub prebump run into fixtures, and adds their shapes to the baselines.

Each becomes fixtures/AGENT/recorded-VERSION. Read what it writes before you commit it.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from scrub import Scrubber

Json = dict[str, Any]

SOURCE = Path(__file__).resolve().parent.parent
SESSION_KEYS = ("id", "title", "cwd", "model", "writer_version", "prompts", "tokens")
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
LONG_OUTPUT = 400


def zstd(data: bytes, *options: str) -> bytes:
    return subprocess.check_output(["zstd", "-qc", *options], input=data)


def scrub_cell(scrubber: Scrubber, cell: Any) -> Any:
    if isinstance(cell, bytes) and cell.startswith(ZSTD_MAGIC):
        text = scrubber.text(zstd(cell, "-d").decode()).encode()
        return zstd(text, f"--stream-size={len(text)}")
    return scrubber.text(cell) if isinstance(cell, str) else cell


def scrub_database(scrubber: Scrubber, path: Path, tables: set[str]) -> str:
    """Gives SQL for the reader's tables, without constraints that may need a newer SQLite."""
    with closing(sqlite3.connect(path)) as db, closing(sqlite3.connect(":memory:")) as clean:
        for name in sorted(tables):
            info = db.execute("SELECT name, type FROM pragma_table_xinfo(?)", [name]).fetchall()
            if not info:
                continue
            columns = ", ".join(f'"{column}" {kind}' for column, kind in info)
            clean.execute(f'CREATE TABLE "{name}" ({columns})')
            for row in db.execute(f'SELECT * FROM "{name}"'):
                cells = [scrub_cell(scrubber, cell) for cell in row]
                clean.execute(f'INSERT INTO "{name}" VALUES ({",".join("?" * len(row))})', cells)
        return "\n".join(clean.iterdump()) + "\n"


def scrub_home(scrubber: Scrubber, agent: str, session: Path, home: Path) -> None:
    descriptor = json.loads((SOURCE / "data" / "agents" / f"{agent}.json").read_bytes())
    tables = {name for layout in descriptor["layouts"] for name in layout.get("tables", ())}
    for path in sorted(session.rglob("*")):
        if not path.is_file() or path.name.endswith(("-wal", "-shm")):
            continue
        name = scrubber.place(str(path.relative_to(session)))
        if path.read_bytes().startswith(b"SQLite format 3"):
            name, text = name + ".sql", scrub_database(scrubber, path, tables)
        elif path.suffix == ".json":
            document = scrubber.value(json.loads(path.read_bytes()))
            text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
        else:
            text = "\n".join(map(scrubber.text, path.read_text(encoding="utf-8").split("\n")))
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")


def unpack(fixture_home: Path, home: Path) -> None:
    shutil.copytree(fixture_home, home)
    for path in list(home.rglob("*.sql")):
        with closing(sqlite3.connect(path.with_suffix(""))) as db:
            db.executescript(path.read_text(encoding="utf-8"))
        path.unlink()


def run(driftwood: Path, home: Path, *arguments: str) -> str:
    done = subprocess.run(
        [driftwood, *arguments],
        env={"HOME": str(home)},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode != 0:
        raise ValueError(f"driftwood {arguments[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout


def read_sessions(driftwood: Path, home: Path) -> list[Json]:
    ids = sorted(session["id"] for session in json.loads(run(driftwood, home, "list", "--json")))
    return [json.loads(run(driftwood, home, "show", "--json", "--all", "--", id_)) for id_ in ids]


def outline(sessions: list[Json]) -> list[Any]:
    """What scrubbing must not change."""
    return [
        (session["tokens"], [(event["kind"], event.get("is_error")) for event in session["events"]])
        for session in sessions
    ]


def to_expected(event: Json) -> Json:
    keys = ["name", "input", "is_error"] if event["kind"] == "tool" else ["text"]
    if event["kind"] == "tool" and len(event["output"] or "") < LONG_OUTPUT:
        keys.append("output")
    return {key: event[key] for key in ["kind", *([] if event["kind"] == "context" else keys)]}


def write_expected(path: Path, head: Json, sessions: list[Json]) -> None:
    """With a line for each event."""
    blocks = []
    for session in sessions:
        facts = [f'"{key}": {json.dumps(session[key], ensure_ascii=False)}' for key in SESSION_KEYS]
        events = [json.dumps(to_expected(event), ensure_ascii=False) for event in session["events"]]
        facts.append('"events": [\n        ' + ",\n        ".join(events) + "\n      ]")
        blocks.append("    {\n      " + ",\n      ".join(facts) + "\n    }")
    start = json.dumps(head, indent=2).removesuffix("\n}")
    text = start + ',\n  "sessions": [\n' + ",\n".join(blocks) + "\n  ]\n}\n"
    path.write_text(text, encoding="utf-8")


def record(options: argparse.Namespace, report: Json, agent: str, work: Path) -> Path:
    entry = report["results"][agent]
    if entry.get("model_source") != "stub" or not entry["ok"] or not entry["binary"]:
        raise ValueError("only a finished stub run of a known build can be recorded")
    if not entry["evidence"]["readback"]["ok"]:
        raise ValueError("the reader misreads this session; mend it, and run prebump again")

    folder = options.report.parent / agent
    version = entry["binary"]["version"]
    script = json.loads((folder / "stub.script.json").read_bytes())
    scrubber = Scrubber(script, f"{report['report_dir']}/{agent}/sandbox")
    shutil.copytree(folder / "session", work / "original")
    scrub_home(scrubber, agent, work / "original", work / "fixture" / "home")
    unpack(work / "fixture" / "home", work / "scrubbed")

    sessions = read_sessions(options.driftwood, work / "scrubbed")
    originals = read_sessions(options.driftwood, work / "original")
    if not sessions or outline(sessions) != outline(originals):
        raise ValueError("the session reads differently without the vendor's text")

    about = f"Version {version} wrote this against the stub model. The vendor's text is replaced."
    head: Json = {"about": about, "evidence": "recorded"}
    write_expected(work / "fixture" / "expected.json", head, sessions)

    baseline = options.into / "data" / "baselines" / f"{agent}.json"
    baseline.parent.mkdir(parents=True, exist_ok=True)
    flags = ["--agent", agent, "--home", str(work / "original"), "--build", version]
    if entry.get("subscription_session_path"):
        flags += ["--home", str(folder.resolve() / "subscription" / "session")]
    flags += ["--emit", "--into", str(baseline.resolve())]
    flags += ["--allow-breaking"] if options.allow_breaking else []
    print(run(options.driftwood, work, "baseline", *flags), end="")

    fixture: Path = options.into / "fixtures" / agent / f"recorded-{version}"
    shutil.rmtree(fixture, ignore_errors=True)
    shutil.copytree(work / "fixture", fixture)
    return fixture


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driftwood", type=Path, help="the built program")
    parser.add_argument("report", type=Path, help="a prebump run's report.json")
    parser.add_argument("agents", nargs="*", help="all in the report by default")
    parser.add_argument("--allow-breaking", action="store_true", help="the reader handles them")
    parser.add_argument("--into", type=Path, default=SOURCE, help="another source tree")
    options = parser.parse_args()
    options.driftwood = options.driftwood.resolve()

    subject = options.report
    try:
        report = json.loads(options.report.read_bytes())
        for agent in options.agents or report["results"]:
            subject = f"{options.report}: {agent}"
            with tempfile.TemporaryDirectory() as work:
                print("Wrote", record(options, report, agent, Path(work)))
    except KeyError as error:
        sys.exit(f"{subject}: the report has no {error}")
    except (OSError, ValueError, sqlite3.Error, subprocess.CalledProcessError) as error:
        sys.exit(f"{subject}: {error}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
