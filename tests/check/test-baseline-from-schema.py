#!/usr/bin/env python3
"""build-aux/baseline-from-schema.py, on a small schema. The argument is the built `driftwood`."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).resolve().parents[2] / "build-aux/baseline-from-schema.py"
DRIFTWOOD = sys.argv.pop()


def kind(name: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": {"type": {"const": name}, **properties}}


SCHEMA = {
    "properties": {"id": {"type": "string"}},
    "oneOf": [
        kind("tide", data={"$ref": "#/$defs/reading"}),
        kind("wave", ephemeral={"const": True}),
        kind("log", data={"oneOf": [kind("entry", page={"type": "integer"}), kind("draft")]}),
        kind("session.start", data={"properties": {"version": {"type": "integer"}, "sessionId": {"type": "string"}}}),
    ],
    "$defs": {
        "reading": {
            "allOf": [{"properties": {"height": {"type": ["number", "null"]}}}],
            "properties": {
                "role": {"type": "string"},
                "previous": {"anyOf": [{"$ref": "#/$defs/reading"}, {"type": "null"}]},
                "content": {"type": "array", "items": {"properties": {"type": {"enum": ["ebb", "flood"]}}}},
                "arguments": {"properties": {"secret": {"type": "string"}}},
            },
        }
    },
}
BASELINE = {
    "format": 1,
    "made": "2026-01-01",
    "evidence": [{"kind": "recorded", "builds": ["1.0.0"]}],
    "common": ["log"],
    "buckets": {"log": {"type": "string"}, "log.data:entry": {"type": "string"}},
}


class BaselineFromSchema(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.schema, self.baseline = Path(folder.name, "tides.json"), Path(folder.name, "baseline.json")
        self.schema.write_text(json.dumps(SCHEMA))
        self.baseline.write_text(json.dumps(BASELINE))

    def run_script(self, status: int, *options: str) -> str:
        command = [sys.executable, str(SCRIPT), DRIFTWOOD, "copilot", str(self.schema), "--into", str(self.baseline)]
        done = subprocess.run([*command, *options], env={"LANG": "C.UTF-8"}, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_lists_without_writing(self) -> None:
        self.assertIn("tide", self.run_script(1))
        self.assertEqual(json.loads(self.baseline.read_text()), BASELINE)

    def test_adds_every_branch(self) -> None:
        self.run_script(0, "--emit", "2.0.0")
        baseline = json.loads(self.baseline.read_text())
        buckets = baseline["buckets"]

        self.assertEqual(buckets["tide"], {"data": "object", "id": "string", "type": "string"})
        self.assertEqual(buckets["tide.data"]["height"], "null number")
        self.assertIn("height", buckets["tide.data.previous"])
        self.assertLessEqual({"wave", "log.data:draft"}, set(buckets))
        self.assertNotIn("tide.data.arguments", buckets)
        self.assertEqual(baseline["values"]["tide.data.content"], {"type": ["ebb", "flood"]})
        self.assertEqual(baseline["common"], ["log"])
        self.assertEqual(baseline["evidence"][1]["kind"], "documented")
        self.assertEqual(baseline["evidence"][1]["builds"], ["2.0.0"])
        self.run_script(0)

    def test_invents_no_value(self) -> None:
        self.run_script(0, "--emit", "2.0.0")
        values = json.loads(self.baseline.read_text())["values"]
        self.assertNotIn("tide.data", values)
        self.assertNotIn("session.start.data", values)

    def test_leaves_out_what_is_not_stored(self) -> None:
        self.run_script(0, "--emit", "2.0.0", "--skip", "ephemeral", "--known-kinds", "log.data")
        buckets = json.loads(self.baseline.read_text())["buckets"]
        self.assertEqual(buckets["log.data:entry"]["page"], "number")
        self.assertFalse({"wave", "log.data:draft"} & set(buckets))

    def test_names_a_bad_schema(self) -> None:
        for text, cause in ('{"$ref": "#/$defs/gone"}', "#/$defs/gone"), ("{", "line 1"), ("{}", "no record"):
            self.schema.write_text(text)
            message = self.run_script(4, "--emit", "2.0.0")
            self.assertIn("tides.json", message)
            self.assertIn(cause, message)
        self.assertEqual(json.loads(self.baseline.read_text()), BASELINE)


if __name__ == "__main__":
    unittest.main()
