#!/usr/bin/env python3
"""Usage: digest-sources.py OUTPUT SOURCE...

Writes a C file with a digest of the code that decides what the index holds, so that an index made
by any other build is made anew.
"""
import hashlib
import pathlib
import sys


def main(output: str, *sources: str) -> None:
    digest = hashlib.sha256()
    for source in sources:
        digest.update(pathlib.Path(source).read_bytes())
    pathlib.Path(output).write_text(f'const char dw_index_digest[] = "{digest.hexdigest()}";\n')


if __name__ == "__main__":
    main(*sys.argv[1:])
