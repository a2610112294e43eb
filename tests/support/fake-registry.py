#!/usr/bin/env python3
"""An npm registry on loopback with one release of one package. It prints its address.

Usage: fake-registry.py FOLDER [whole|corrupt|stalled]

FOLDER is the package, with its package.json. Each request adds a line to the file FOLDER.log.
"""

import hashlib
import io
import json
import sys
import tarfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

FOLDER = Path(sys.argv[1])
DELIVERY = sys.argv[2] if len(sys.argv) > 2 else "whole"
MANIFEST = json.loads((FOLDER / "package.json").read_text())
LIFETIME_SECONDS = 300


def pack() -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        archive.add(FOLDER, "package")
    return packed.getvalue()


TARBALL = pack()


class Handler(BaseHTTPRequestHandler):
    def describe(self) -> bytes:
        checksum = hashlib.sha1(b"" if DELIVERY == "corrupt" else TARBALL).hexdigest()
        dist = {"tarball": f"http://{self.headers['Host']}/package.tgz", "shasum": checksum}
        versions = {MANIFEST["version"]: MANIFEST | {"dist": dist}}
        tags = {"latest": MANIFEST["version"]}
        return json.dumps({"name": MANIFEST["name"], "dist-tags": tags, "versions": versions}).encode()

    def do_GET(self) -> None:
        path = unquote(self.path)
        with Path(f"{FOLDER}.log").open("a") as log:
            print(path, self.headers.get("Authorization", ""), file=log)
        if path not in ("/package.tgz", f"/{MANIFEST['name']}"):
            self.send_error(404)
            return

        body = TARBALL if path == "/package.tgz" else self.describe()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if body is TARBALL and DELIVERY == "stalled":
            time.sleep(LIFETIME_SECONDS)
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}/", flush=True)

    # A test that fails cannot stop the server, so that ends by itself.
    server.timeout = 1
    deadline = time.monotonic() + LIFETIME_SECONDS
    while time.monotonic() < deadline:
        server.handle_request()


if __name__ == "__main__":
    main()
