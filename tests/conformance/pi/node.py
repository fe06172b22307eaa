"""Finds a Node that is new enough for pi, which may be newer than the machine's own."""

import re
import shutil
import subprocess
from pathlib import Path

from tests.conformance.rig import sandbox

OLDEST = (22, 19)
INSTALLED = Path(__file__).parents[1] / "clients/.node/bin"
"""`make clients` puts one here."""


def find() -> Path | None:
    for folder in (INSTALLED, *sandbox.ENVIRONMENT["PATH"].split(":")):
        if program := shutil.which("node", path=folder):
            said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
            if tuple(map(int, re.findall(r"\d+", said))) >= OLDEST:
                return Path(program).resolve()
    return None
