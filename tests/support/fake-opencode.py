#!/usr/bin/env python3
"""Stands in for OpenCode: plays the stub model's script, and adds a session to its database."""

import http.client
import json
import os
import sqlite3
import sys
import time
import uuid
from pathlib import Path

HOME = Path.home()
SETTINGS = HOME / ".config/opencode/opencode.json"
TOOLS = [{"function": {"name": "bash", "parameters": {"properties": {"command": {}}}}}]
SCHEMA = """
PRAGMA page_size = 4096;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS session (id, directory, time_created, time_updated);
CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, data);
CREATE TABLE IF NOT EXISTS journal (data);
"""


def converse(prompt: str) -> None:
    settings = json.loads(SETTINGS.read_text())
    SETTINGS.write_text(json.dumps(settings, indent=2))  # The real one makes it longer too.
    messages = [prompt]
    for _ in range(2):
        address = settings["provider"]["stub"]["options"]["baseURL"]
        connection = http.client.HTTPConnection(address.split("/")[2])
        body = json.dumps({"stream": True, "tools": TOOLS, "messages": messages})
        connection.request("POST", "/v1/chat/completions", body.encode())
        messages.append(connection.getresponse().read().decode())


def main() -> None:
    prompt = sys.stdin.read()
    converse(prompt)

    folder = HOME / ".local/share/opencode"
    folder.mkdir(parents=True, exist_ok=True)
    name, now = uuid.uuid4().hex, int(time.time() * 1000)
    part = json.dumps({"type": "text", "text": prompt})
    db = sqlite3.connect(folder / "opencode.db", isolation_level=None)
    db.executescript(SCHEMA)
    db.execute("INSERT INTO session VALUES (?, ?, ?, ?)", (name, os.getcwd(), now, now))
    db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (name, name, now, '{"role":"user"}'))
    db.execute("INSERT INTO part VALUES (?, ?, ?, ?)", (name, name, name, part))

    # Three overflow pages, in a table that no reader opens.
    db.execute("INSERT INTO journal VALUES (zeroblob (3 * 4092 + 490))")

    # Without closing, so that the rows stay in the write-ahead log.
    os._exit(0)


if __name__ == "__main__":
    main()
