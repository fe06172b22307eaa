"""This module splits the system prompt into the client's own text, files, skills and servers."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from ctxscope.agents.pi import facts
from ctxscope.agents.pi.messages import SentMessage, Source
from ctxscope.model.enums import ExtensionType, Kind, Origin
from ctxscope.model.segment import Extension, Segment
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.segments import one_string
from ctxscope.workspace.paths import ProjectPaths, is_inside

UPDATE_ID = "system:update"

_FILE_START = re.compile(
    r"((?:\A<project_context>\n.*|\n</project_instructions>)\n\n"
    r'<project_instructions path="(.*)">\n)'
)
_FILES_END = "\n</project_instructions>\n</project_context>"
_SKILL = re.compile(
    r"  <skill>\n    <name>([^<]*)</name>\n    <description>[^<]*</description>\n"
    r"    <location>([^<]*)</location>\n  </skill>\n"
)
_SERVER = re.compile(r"^- mcp__(\w+).*\n", re.MULTILINE)
_OWN_SECTIONS = ("content", "preamble", "tools", "rules", "docs")

FindFile = Callable[[str, str], str | None]
"""Given a section's name and text, this returns the path of the file that filled it."""


def split(message: SentMessage, paths: ProjectPaths, find_file: FindFile) -> list[Segment]:
    names = {name for name, _ in message.sections}
    own = _own("system", "System prompt")
    if message.source is Source.UPDATE:
        own = _own(UPDATE_ID, "Change to the system prompt")
    found: list[Segment] = []
    for name, text in ((name, well_formed(text)) for name, text in message.sections):
        if name == "preamble" and "docs" not in names:  # The client's own prompt has that section.
            found.append(_prompt_file(name, text, find_file))
        elif name in _OWN_SECTIONS:
            found.append(own._replace(text=text))
        elif name:
            found += _section(name, text, paths, find_file)
        else:
            joins = found and found[-1].origin is Origin.AGENT and text.isspace()
            found.append((found[-1] if joins else own)._replace(text=text))
    return one_string(_joined(found))


def instruction_file(path: str, text: str) -> Segment:
    return Segment(
        id=f"instructions:{path}",
        kind=Kind.INSTRUCTIONS,
        label=one_line(path),
        origin=Origin.REPO if is_inside(path) else Origin.USER,
        text=text,
        path=path,
    )


def listed_skill(name: str, path: str, text: str) -> Segment:
    name = one_line(name)
    return instruction_file(path, text)._replace(
        id=f"skill:{name}",
        kind=Kind.SKILLS,
        label=f"Skill: {name}",
        lists=Extension(ExtensionType.SKILL, name),
    )


def _section(name: str, text: str, paths: ProjectPaths, find_file: FindFile) -> Iterator[Segment]:
    around = _own("system:around-files", "Around instruction files")
    inner = text.removeprefix(f"<{name}>\n").removesuffix(f"\n</{name}>")
    if name == "addendum" and text == f"<{name}>\n{inner}\n</{name}>":
        yield around._replace(text=f"<{name}>\n")
        yield _prompt_file(name, inner, find_file)
        yield around._replace(text=f"\n</{name}>")
    elif name == "project_context" and text.endswith(_FILES_END):
        before, *pieces = _FILE_START.split(text.removesuffix(_FILES_END))
        yield around._replace(text=before)
        for start, path, content in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            yield around._replace(text=start)
            yield instruction_file(paths.relative(path), content)
        yield around._replace(text=_FILES_END)
    elif name == "skills":
        around = _own("system:skills", "Around the skill listing")._replace(kind=Kind.SKILLS)
        yield from _listing(text, _SKILL, around, lambda found: _skill(found, paths))
    elif name in ("mcp_servers", "codemode"):
        yield from _listing(text, _SERVER, _own("system:servers", "Around MCP servers"), _server)
    elif name in ("model", "cwd"):
        yield _own("system:environment", "Model and directory", text)
    else:
        yield _own(f"system:{one_line(name)}", f"Section: {one_line(name)}", text)


def _listing(
    text: str, entry: re.Pattern[str], around: Segment, label: Callable[[re.Match[str]], Segment]
) -> Iterator[Segment]:
    done = 0
    for found in entry.finditer(text):
        yield around._replace(text=text[done : found.start()])
        yield label(found)
        done = found.end()
    yield around._replace(text=text[done:])


def _skill(found: re.Match[str], paths: ProjectPaths) -> Segment:
    return listed_skill(html.unescape(found[1]), paths.relative(html.unescape(found[2])), found[0])


def _server(found: re.Match[str]) -> Segment:
    name = one_line(found[1])
    return _own(f"mcp:{name}", f"MCP server: {name}", found[0])._replace(
        kind=Kind.TOOLS, origin=Origin.TOOL, lists=Extension(ExtensionType.SERVER, name)
    )


def _prompt_file(section: str, text: str, find_file: FindFile) -> Segment:
    """The log names no file for these sections, and a flag can fill them too."""
    name = facts.PROMPT_FILES[section]
    if path := find_file(section, text):
        return instruction_file(path, text)._replace(id=f"instructions:{name}")
    label = f"{name}, or the flag for it"
    return instruction_file(name, text)._replace(label=label, origin=Origin.USER, path=None)


def _own(id_: str, label: str, text: str = "") -> Segment:
    return Segment(id=id_, kind=Kind.SYSTEM, label=label, origin=Origin.AGENT, text=text)


def _joined(segments: Iterable[Segment]) -> Iterator[Segment]:
    for _, run in groupby((s for s in segments if s.text), lambda segment: segment.id):
        same = list(run)
        yield same[0]._replace(text="".join(segment.text for segment in same))
