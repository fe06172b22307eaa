"""Turns uv.lock, on standard input, into a constraints file for pip."""

import sys
import tomllib

for package in tomllib.load(sys.stdin.buffer)["package"]:
    if "registry" in package["source"]:
        # A package is locked more than once where Python versions need different releases.
        markers = " or ".join(f"({marker})" for marker in package.get("resolution-markers", []))
        print(f"{package['name']}=={package['version']}" + (markers and f"; {markers}"))
