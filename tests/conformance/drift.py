"""Plays the conformance suite on the newest published clients, and lists what changed.

`make drift` runs this. It leaves the pins alone, and passes its arguments on to pytest.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from tests.conformance.rig.clients import PINNED


def install_newest(folder):
    """Gives the pinned and the newest version of each package."""
    manifest = json.loads((PINNED / "package.json").read_bytes())
    pins = manifest["optionalDependencies"]
    newest = manifest | {"optionalDependencies": dict.fromkeys(pins, "latest")}
    (folder / "package.json").write_text(json.dumps(newest))
    shutil.copy(PINNED / ".npmrc", folder)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
    locked = json.loads((folder / "package-lock.json").read_bytes())["packages"]
    installed = (name for name in pins if (folder / "node_modules" / name).is_dir())
    return {name: (pins[name], locked[f"node_modules/{name}"]["version"]) for name in installed}


def changes(results_file):
    """Groups the failed cases by test, each with the first line of its reason."""
    failed = defaultdict(list)
    for case in ElementTree.parse(results_file).iter("testcase"):
        for fault in (*case.iter("failure"), *case.iter("error")):
            agent = case.get("classname").removeprefix("tests.conformance.").partition(".")[0]
            test, _, scenario = case.get("name").partition("[")
            claim = test.removeprefix("test_").replace("_", " ")
            reason = fault.get("message", "").partition("\n")[0][:160]
            failed[f"{agent}: {claim}"].append(f"{scenario.rstrip(']') or 'all'}: {reason}")
    return failed


def main(pytest_arguments):
    folder = Path(tempfile.mkdtemp(prefix="ctxscope-drift-"))
    versions = install_newest(folder)
    results = folder / "results.xml"
    options = ["-q", "-n", "auto", "--tb=no", "-rN", "-k", "not previous"]
    outputs = [f"--junit-xml={results}", f"--basetemp={folder / 'run'}"]
    environment = os.environ | {"CTXSCOPE_CLIENTS": str(folder), "CTXSCOPE_REQUIRE_CLIENTS": "1"}
    command = [sys.executable, "-m", "pytest", *options, *outputs]
    done = subprocess.run([*command, *(pytest_arguments or ["tests/conformance"])], env=environment)
    print()
    for name, (pinned, newest) in versions.items():
        print(f"{name}: {pinned} is pinned, and {newest} is the newest.")
    for claim, cases in changes(results).items() if results.exists() else ():
        print(f"\nThis no longer holds for {claim}", *cases, sep="\n  ")
    if done.returncode:
        print(f"\nThe recordings are in {folder / 'run/recordings'}.")
    else:
        print("\nNothing that the suite checks has changed.")
        shutil.rmtree(folder)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
