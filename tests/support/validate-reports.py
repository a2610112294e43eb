"""Usage: validate-reports.py SCHEMA REPORT...

The shipped schema allows keys that a later version adds. Here it allows none, so that it cannot
fall behind the program. Exits with 77 if the jsonschema module is missing.
"""

import importlib
import json
import pathlib
import sys
from typing import Any

SKIPPED = 77


def close(schema: Any) -> None:
    if not isinstance(schema, dict):
        return
    if "properties" in schema and schema.get("type") == "object":
        schema.setdefault("additionalProperties", False)
    for value in schema.values():
        for child in value if isinstance(value, list) else [value]:
            close(child)


def load(path: str) -> Any:
    return json.loads(pathlib.Path(path).read_text(encoding="utf-8"))


def main(schema_path: str, *report_paths: str) -> int:
    try:
        jsonschema = importlib.import_module("jsonschema")
    except ImportError:
        return SKIPPED

    schema = load(schema_path)
    jsonschema.Draft202012Validator.check_schema(schema)
    close(schema)
    validator = jsonschema.Draft202012Validator(schema)
    status = 0
    for path in report_paths:
        for error in validator.iter_errors(load(path)):
            cause = jsonschema.exceptions.best_match([error])
            place = ".".join(map(str, cause.absolute_path))
            print(f"{path}: {place}: {cause.message[:300]}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
