"""Scenario files: their shorthands, and the file trees they describe.

docs/dev/contributing.md gives the format.
"""

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_REPEATED_CHARACTER = re.compile(r"\{(\w)\*(\d+)\}")
_NUMBER_RANGE = re.compile(r"\{(\d+)\.\.(\d+)\}")


def load_scenario(path: Path) -> Json:
    """A scenario with its shorthands written out, laid over the ones it includes."""
    own: Json = _expand(json.loads(path.read_bytes()))
    for name, spec in own.get("files", {}).items():
        if isinstance(spec, dict) and "copy" in spec:
            own["files"][name] = (path.parent / spec["copy"]).read_text("utf-8")
    layers = [load_scenario(path.parent / name) for name in own.pop("include", [])] + [own]
    scenario = {key: value for layer in layers for key, value in layer.items()}
    scenario["files"] = {k: v for layer in layers for k, v in layer.get("files", {}).items()}
    scenario["args"] = [argument for layer in layers for argument in layer.get("args", [])]
    return scenario


def file_bytes(spec: str | Json) -> bytes:
    """The content of a regular file."""
    if isinstance(spec, str):
        return spec.encode()
    if "json" in spec:
        return json.dumps(spec["json"], indent=2).encode()
    if "base64" in spec:
        return base64.b64decode(spec["base64"])
    lines = (spec["repeat"].replace("{n}", f"{n:05d}") for n in range(1, spec["count"] + 1))
    return "".join([spec.get("prefix", ""), *lines, spec.get("suffix", "")]).encode()


def write_files(root: Path, files: Json) -> None:
    """Create, replace or delete files below `root`."""
    for name, spec in files.items():
        path = root / name
        if not path.resolve().is_relative_to(root.resolve()):
            raise ValueError(f"scenario file outside the sandbox: {name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if spec is None:
            path.unlink()
        elif isinstance(spec, dict) and "symlink" in spec:
            path.symlink_to(spec["symlink"])
        else:
            path.write_bytes(file_bytes(spec))


def _expand(value: Any) -> Any:
    if isinstance(value, str):
        return _REPEATED_CHARACTER.sub(lambda match: match[1] * int(match[2]), value)
    if isinstance(value, list):
        return [_expand(copy) for item in value for copy in _copies(item)]
    if isinstance(value, dict):
        return {name: _expand(item) for key, item in value.items() for name in _names(key)}
    return value


def _names(key: str) -> list[str]:
    match = _NUMBER_RANGE.search(key)
    if not match:
        return [_expand(key)]
    numbers = range(int(match[1]), int(match[2]) + 1)
    return [_expand(key.replace(match[0], str(n).zfill(len(match[1])))) for n in numbers]


def _copies(item: Any) -> Iterator[Any]:
    if not (isinstance(item, dict) and item.keys() == {"each", "of"}):
        yield item
        return
    template = json.dumps(item["of"])
    for value in item["each"]:
        whole = json.dumps(value)
        yield json.loads(template.replace('"{each}"', whole).replace("{each}", whole.strip('"')))
