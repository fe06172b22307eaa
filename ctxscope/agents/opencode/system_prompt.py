"""This module writes the stored values of opencode 2's system prompt, and reads changes to them."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping

from ctxscope.agents.mcp_config import in_a_tool_name
from ctxscope.agents.opencode import facts
from ctxscope.agents.opencode.entries import Block, Input
from ctxscope.agents.opencode.labels import FILE_HEADING, Labels, notice
from ctxscope.model.enums import ExtensionType, Kind, Origin
from ctxscope.model.segment import Extension, Segment
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text

FILES = "core/instructions"

_CHANGE = re.compile(
    r"(?:\A|\n\n)(?:"
    r"(?:The instructions changed:|New instructions apply from:)\nInstructions from: (?P<file>.+)\n"
    r"|The instructions from (?P<edited>.+) changed\. Here's the diff:\n"
    r"|The instructions from .+ no longer apply\."
    r"|Today's date is now: |The environment you are running in is now:)"
)


def system_entry(values: Mapping[str, object], labels: Labels) -> list[Input]:
    """The client's own wording around the values is not stored, so it is left out."""
    block = Block.of(*(s for key, value in values.items() for s in _segments(key, value, labels)))
    return [Input("system", [block], role="system")] if block.segments else []


def _segments(key: str, value: object, labels: Labels) -> Iterator[Segment]:
    if key == FILES:
        yield from instruction_files(as_objects(value), labels)
    elif key == "core/skill-guidance":
        yield from map(skill_entry, as_objects(value))
    elif key == "core/codemode":
        yield from map(_namespace, as_objects(as_object(value).get("namespaces")))
    elif key == "core/mcp-guidance":
        yield from map(server_instructions, as_objects(value))
    elif key == "core/date":
        yield notice(key, "Date", f"\n\nToday's date: {as_text(value)}")
    elif key == "core/environment":
        yield notice(key, "Environment", f"\n{as_text(value)}")


def instruction_files(files: Iterable[Json], labels: Labels) -> Iterator[Segment]:
    for file in files:
        path = as_text(file.get("path"))
        heading = f"\n\n{FILE_HEADING.format(path)}"
        yield notice(f"heading:{labels.name(path)}", "Name of a file", heading)
        yield labels.instruction_file(path, as_text(file.get("content")), Kind.INSTRUCTIONS)


def skill_entry(skill: Json) -> Segment:
    keys = ("id", "name", "description")
    fields = "".join(f"\n    <{key}>{as_text(skill.get(key))}</{key}>" for key in keys)
    name = one_line(as_text(skill.get("id")))
    is_built_in = name in facts.BUILT_IN_SKILLS
    return notice(f"skill:{name}", f"Skill: {name}", f"\n  <skill>{fields}\n  </skill>")._replace(
        kind=Kind.SKILLS,
        origin=Origin.AGENT if is_built_in else Origin.USER,
        lists=Extension(ExtensionType.SKILL, name),
        is_built_in=is_built_in,
    )


def server_instructions(server: Json) -> Segment:
    name = as_text(server.get("server"))
    lines = "".join(f"\n    {line}" for line in as_text(server.get("instructions")).split("\n"))
    return notice(f"mcp:{one_line(name)}", f"MCP instructions: {name}", lines)._replace(
        kind=Kind.TOOLS,
        origin=Origin.TOOL,
        lists=Extension(ExtensionType.SERVER, in_a_tool_name(name)),
    )


def _namespace(namespace: Json) -> Segment:
    name = one_line(as_text(namespace.get("name")))
    tools = as_objects(namespace.get("entries"))
    lines = "".join(f"\n{as_text(tool.get('line'))}" for tool in tools)
    listing = notice(f"catalog:{name}", f"Tool catalog: {name}", lines)._replace(kind=Kind.TOOLS)
    if name == facts.BUILT_IN_NAMESPACE:
        return listing
    server = Extension(ExtensionType.SERVER, name)
    return listing._replace(origin=Origin.TOOL, lists=server, listed_tools=len(tools))


def update_entry(key: str, text: str, title: str, has_files: bool, labels: Labels) -> Input:
    """The client appends a change as escaped text, and the old text stays where it was."""
    own = notice(f"update:{key}", title or "System update", "<system-update>\n")
    segments = [own]
    done = 0
    changes = list(_CHANGE.finditer(text)) if has_files else []
    for at, change in enumerate(changes):
        if path := change["file"] or change["edited"]:
            end = changes[at + 1].start() if changes[at + 1 :] else len(text)
            segments[-1] = _continued(segments[-1], text[done : change.end()])
            file = labels.instruction_file(path, text[change.end() : end], Kind.INSTRUCTIONS, key)
            if change["edited"]:
                file = file._replace(label=f"Changes to {file.label}", path=None)
            segments.append(file._replace(text=_escaped(file.text), file_text=file.text))
            segments.append(own._replace(id=f"{own.id}:{at}", text=""))
            done = end
    last = _continued(segments.pop(), text[done:])
    block = Block.of(*segments, last._replace(text=f"{last.text}\n</system-update>"))
    return Input(key, [block], is_update=True)


def _continued(segment: Segment, text: str) -> Segment:
    return segment._replace(text=segment.text + _escaped(text))


def _escaped(text: str) -> str:
    return html.escape(well_formed(text), quote=False)
