"""This module finds where the client stores its logs, and which log a fork came from."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ctxscope.agents.base import StoredLog
from ctxscope.agents.jsonl import start_of
from ctxscope.agents.pi import facts
from ctxscope.wire.json_values import Json, as_object, as_text, parse
from ctxscope.workspace.paths import is_local, is_on_another_share, recorded_path


def home(environment: Mapping[str, str] = os.environ) -> Path:
    return _expanded(environment.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")


def log_folders() -> list[Path]:
    """A relative `sessionDir` lies in the project, so only the current directory's is found."""
    files = (Path(".pi/settings.json"), home() / "settings.json")
    chosen = [as_text(_object_in(start_of(file)).get("sessionDir")) for file in files]
    named = filter(None, (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), *chosen))
    usable = (folder for folder in map(_expanded, named) if is_local(folder))
    return list(dict.fromkeys([*filter(os.path.isdir, usable), home() / "sessions"]))


def stored_logs() -> Iterator[StoredLog]:
    for folder in log_folders():
        for path in (*folder.glob("*_*.jsonl"), *folder.glob("--*--/*_*.jsonl")):
            yield StoredLog(path.stem.partition("_")[2], path)


def header_of(log: Path) -> Json:
    return _object_in(start_of(log).partition(b"\n")[0])


def original_of(log: Path, header: Json) -> Path | None:
    """Return the log that a fork copied, if it is still there. Both may have been moved."""
    named = recorded_path(as_text(header.get("parentSession") or header.get("branchedFrom")))
    folder = log.absolute().parent
    places = (folder / named.name, folder.parent / named.parent.name / named.name, Path(named))
    usable = (p for p in places if p.is_absolute() and not is_on_another_share(p, folder))
    found = filter(os.path.isfile, usable)
    return next((place for place in found if place.name != log.name), None)


def prompt_files(cwd: str, section: str) -> list[Path]:
    """List the files that can fill a section of the system prompt, the project's first."""
    folders = filter(is_local, (Path(cwd, ".pi"), home()))
    return [folder / facts.PROMPT_FILES[section] for folder in folders]


def related_files(log: Path) -> Iterator[Path]:
    header = header_of(log)
    yield from filter(None, [original_of(log, header)])
    yield home() / "models.json"
    for section in facts.PROMPT_FILES:
        yield from filter(os.path.isfile, prompt_files(as_text(header.get("cwd")), section))


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path.replace("\0", ""))).absolute()


def _object_in(content: bytes) -> Json:
    try:
        return as_object(parse(content))
    except ValueError:
        return {}
