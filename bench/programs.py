"""Installs ctxscope and its peers, and runs each with a check of its answer."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from biglog import RULE
from logs import Log
from timing import BENCH, Home, Timing, expect

RIVAL = "claude-context-cost"
RIVAL_VERSION = "1.7.0"
CCUSAGE_VERSION = "20.0.24"


class Programs:
    def __init__(self, work: Path) -> None:
        self._work = work
        self.python = work / "ctxscope/bin/python"
        self._ctxscope = work / "ctxscope/bin/ctxscope"

    def install(self) -> None:
        """pip builds a folder afresh each time, so this takes the checkout as it stands."""
        checkout = BENCH.parent
        locked = self._work / "locked.txt"
        with (checkout / "uv.lock").open() as lock, locked.open("w") as out:
            script = checkout / ".ci/constraints.py"
            subprocess.run([sys.executable, script], stdin=lock, stdout=out, check=True)
        _pip_install(self._work / "ctxscope", "--constraint", locked, checkout)
        _pip_install(self._work / "rival", f"{RIVAL}=={RIVAL_VERSION}")
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        npm += ["--prefix", str(self._work / "ccusage"), f"ccusage@{CCUSAGE_VERSION}"]
        subprocess.run(npm, stdout=sys.stderr, check=True)
        # The package leaves this to its Node launcher, whose start-up is not to be timed.
        self._ccusage.chmod(0o755)

    def show(self, home: Home, log: Log) -> Timing:
        timing = home.run(self._ctxscope, "show", log.path)
        last = len(log.turns)
        expect("turn", _found(r"turn ([\d,]+) of", timing).replace(",", ""), str(last))
        expect("tokens", _found(r"holds ([\d,]+) tokens", timing), f"{log.turns[-1].tokens:,}")
        expect("verified", "the exact request" in " ".join(timing.output.split()), log.has_ledger)
        return timing

    def statusline(self, home: Home, log: Log) -> Timing:
        event = json.dumps({"session_id": log.path.stem, "transcript_path": str(log.path)})
        timing = home.run(self._ctxscope, "statusline", stdin=event)
        shown = float(_found(r"context ([\d.]+)k", timing) or 0)
        tokens = log.turns[-1].tokens
        expect(f"{timing.output!r} shows {tokens:,}", abs(shown * 1000 - tokens) <= 500, True)
        return timing

    def trace(self, home: Home, log: Log) -> Timing:
        timing, answer = self._json(home, "trace", RULE, log.path)
        expect("turns traced", len(answer["turns"]), len(log.turns))
        expect("in the last turn", answer["turns"][-1]["copies"] > 0, True)
        return timing

    def advise(self, home: Home, log: Log) -> Timing:
        timing, answer = self._json(home, "advise", log.path)
        expect("turn", answer["turn"], len(log.turns))
        rules = {finding["rule"] for finding in answer["findings"]}
        expect("repeated reads found", "repeated-read" in rules, True)
        return timing

    def compaction(self, home: Home, log: Log) -> Timing:
        timing = home.run(self._ctxscope, "compaction", log.path)
        expect("the rule is quoted", RULE in " ".join(timing.output.split()), True)
        return timing

    def dilution(self, home: Home, log: Log) -> Timing:
        timing, answer = self._json(home, "dilution", log.path)
        expect("turn", answer["turn"], len(log.turns))
        return timing

    def cost_of_one(self, home: Home, log: Log) -> Timing:
        return self.cost(home, log.path)

    def hook(self, home: Home, log: Log) -> Timing:
        event = {"hook_event_name": "SessionStart", "source": "compact"}
        given = json.dumps({**event, "session_id": log.path.stem, "transcript_path": str(log.path)})
        timing = home.run(self._ctxscope, "hook", stdin=given)
        expect("the rule is carried", RULE in timing.output, True)
        return timing

    def sessions(self, home: Home, count: int) -> Timing:
        timing = home.run(self._ctxscope, "sessions", "--all")
        expect("sessions", _found(r"has ([\d,]+) sessions", timing), f"{count:,}")
        return timing

    def show_real(self, home: Home, path: Path) -> Timing:
        timing = home.run(self._ctxscope, "show", path)
        expect("a size", bool(_found(r"holds ~?([\d,]+) tokens", timing)), True)
        return timing

    def rival_real(self, home: Home, path: Path) -> Timing:
        timing = home.run(self._work / "rival/bin" / RIVAL, path, "--json")
        expect(f"{RIVAL} found turns", json.loads(timing.output)["responses"] > 0, True)
        return timing

    def turns(self, home: Home, log: Log) -> Timing:
        timing, answer = self._json(home, "turns", "--count", log.path)
        sizes = [turn["reported"] for turn in answer["turns"] if turn["counted"]]
        expect("every turn counted", sizes == [turn.tokens for turn in log.turns], True)
        return timing

    def rival(self, home: Home, log: Log) -> Timing:
        timing = home.run(self._work / "rival/bin" / RIVAL, log.path, "--json")
        expect(f"{RIVAL}'s turns", json.loads(timing.output)["responses"], len(log.turns))
        return timing

    def ccusage(self, home: Home, log: Log) -> Timing:
        """It takes no path, so the log must be the only one in the home."""
        timing = home.run(self._ccusage, "claude", "session", "--offline", "--json")
        totals = json.loads(timing.output)["totals"]
        sent = totals["totalTokens"] - totals["outputTokens"]
        expect("ccusage's input", sent, sum(turn.tokens for turn in log.turns))
        return timing

    def cost(self, home: Home, scope: str | Path = "--all-projects") -> Timing:
        timing = home.run(self._ctxscope, "cost", scope)
        expect("a total", bool(_found(r"That\s+is\s+(\$[\d,.]+)", timing)), True)
        return timing

    def ccusage_of_all(self, home: Home) -> Timing:
        timing = home.run(self._ccusage, "session", "--offline", "--json")
        expect("ccusage found usage", json.loads(timing.output)["totals"]["totalTokens"] > 0, True)
        return timing

    @property
    def _ccusage(self) -> Path:
        (binary,) = self._work.glob("ccusage/node_modules/@ccusage/*/bin/ccusage")
        return binary

    def _json(self, home: Home, *arguments: str | Path) -> tuple[Timing, Any]:
        timing = home.run(self._ctxscope, *arguments, "--json")
        return timing, json.loads(timing.output)


def _pip_install(venv: Path, *arguments: str | Path) -> None:
    if not (venv / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = ("install", "--quiet", "--disable-pip-version-check", "--compile")
    subprocess.run([venv / "bin/pip", *install, *arguments], stdout=sys.stderr, check=True)


def _found(pattern: str, timing: Timing) -> str:
    match = re.search(pattern, timing.output)
    return match[1] if match else ""
