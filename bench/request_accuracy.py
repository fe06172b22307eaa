"""Counts recorded Anthropic requests beside the usage that their responses report.

Usage: python bench/request_accuracy.py FOLDER_OF_CASSETTES
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import yaml

import ctxscope
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json


def exchanges(folder: Path) -> Iterator[tuple[Json, Json]]:
    for path in sorted(folder.rglob("*.yaml")):
        for each in yaml.safe_load(path.read_bytes())["interactions"]:
            if usage := each["response"].get("parsed_body", {}).get("usage"):
                yield each["request"]["parsed_body"], usage


def main(folder: Path) -> None:
    groups: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for body, usage in exchanges(folder):
        # Later passes of one request hold what the provider's own tools returned.
        reported = anthropic.passes(usage, body["model"])[0][0].input
        document = ctxscope.load(body).document()
        preamble = sum(part.tokens for part in document.parts if part.id == "tools:preamble")
        if any("type" in tool for tool in body.get("tools", ())):
            groups["Tools that the provider defines"].append((document.total, reported))
        elif preamble:
            groups["Own tools"].append((document.total, reported))
            groups["Own tools, less the preamble"].append((document.total - preamble, reported))
        else:
            groups["No tools"].append((document.total, reported))
    print("| Requests | n | Reported | Median miss | Range of misses | Median error | Worst |")
    for name, pairs in sorted(groups.items()):
        misses = [count - reported for count, reported in pairs]
        shares = [abs(count - reported) / reported for count, reported in pairs]
        sizes = [reported for _, reported in pairs]
        print(
            f"| {name} | {len(pairs)} | {min(sizes):,} to {max(sizes):,} "
            f"| {median(map(abs, misses)):,.0f} | {min(misses):+,} to {max(misses):+,} "
            f"| {median(shares):.0%} | {max(shares):.0%} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
