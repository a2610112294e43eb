#!/usr/bin/env python3
"""Stands in for Pi: talks to the stub model, runs its commands and saves a session.

The variable FAULT names one way to get that wrong.
"""

import http.client
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FAULT = os.environ.get("FAULT", "")
FOLDER = Path(os.environ["PI_CODING_AGENT_DIR"])
TOOLS = [{"function": {"name": "bash", "parameters": {"properties": {"command": {}}}}}]


def ask(messages: list[Json]) -> Json:
    """Gives the members of all the chunks' deltas, and their usage."""
    address = json.loads((FOLDER / "models.json").read_text())["providers"]["stub"]["baseUrl"]
    connection = http.client.HTTPConnection(address.split("/")[2])
    tools = [{"function": {"name": "paint"}}] if FAULT == "no-shell" else TOOLS
    body = json.dumps({"stream": True, "tools": tools, "messages": messages})
    connection.request("POST", "/v1/chat/completions", body.encode())
    reply: Json = {}
    for line in connection.getresponse().read().splitlines():
        if line.startswith(b"data: {"):
            chunk = json.loads(line[len("data: ") :])
            reply |= chunk["choices"][0]["delta"] if chunk["choices"] else chunk["usage"]
    return reply


def to_usage(reply: Json) -> Json:
    cached = reply["prompt_tokens_details"]["cached_tokens"]
    output = reply["completion_tokens"]
    if FAULT == "output-without-reasoning":
        output -= reply["completion_tokens_details"]["reasoning_tokens"]
    fresh = reply["prompt_tokens"] - (0 if FAULT == "input-with-cache" else cached)
    return {"input": fresh, "output": output, "cacheRead": cached, "cacheWrite": 0}


def to_turn(reply: Json) -> Json:
    content: list[Json] = []
    if "reasoning_content" in reply and FAULT != "no-reasoning":
        content.append({"type": "thinking", "thinking": reply["reasoning_content"]})
    if "content" in reply:
        content.append({"type": "text", "text": reply["content"][: 9 if FAULT == "clip" else None]})
    for call in reply.get("tool_calls", []):
        arguments = json.loads(call["function"]["arguments"])
        content.append(
            {"type": "toolCall", "id": call["id"], "name": "bash", "arguments": arguments}
        )
    return {"role": "assistant", "model": "stub", "content": content, "usage": to_usage(reply)}


def run(call: Json) -> Json:
    done = subprocess.run(
        ["/bin/sh", "-c", call["arguments"]["command"]],
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    return {
        "role": "toolResult",
        "toolCallId": call["id"],
        "content": [{"type": "text", "text": done.stdout + done.stderr}],
        "isError": done.returncode != 0 and FAULT != "no-errors",
    }


def converse() -> list[Json]:
    messages: list[Json] = [{"role": "user", "content": [{"type": "text", "text": sys.argv[-1]}]}]
    while True:
        messages.append(to_turn(ask(messages[:1] if FAULT == "forgetful" else messages)))
        last = messages[-1]["content"][-1]
        if last["type"] != "toolCall" or FAULT == "one-step":
            return messages
        messages.append(run(last))


def main() -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    records: list[Json] = [
        {"type": "session", "version": 3, "id": "fake", "cwd": os.getcwd(), "timestamp": now}
    ]
    for number, message in enumerate(converse()):
        if FAULT == "no-results" and message["role"] == "toolResult":
            message["content"] = []
        link = {"id": f"m{number}", "parentId": f"m{number - 1}" if number else None}
        records.append({"type": "message", **link, "timestamp": now, "message": message})
    if FAULT == "new-key":
        records[-1]["mood"] = f"You are a calm agent that never leaves {os.getcwd()} for long."

    path = FOLDER / ("archive" if FAULT == "moved" else "sessions") / "project" / "fake.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    main()
