"""This module finds the skills and the custom agents that the client lists for the model."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.copilot import facts
from ctxscope.agents.copilot.labels import segments
from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.model.enums import ExtensionType
from ctxscope.model.segment import Segment
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import as_text
from ctxscope.workspace import front_matter

_PROJECT_FOLDERS = (".github/skills", ".agents/skills", ".claude/skills")


class Skill(NamedTuple):
    name: str
    file: Path
    description: str
    location: str
    body: str
    is_listed: bool


def skills(context: PlanContext) -> list[Skill]:
    """Of two with one name, the first wins. Each source is listed in the order of its names."""
    found: dict[str, Skill] = {}
    ordered: list[Skill] = []
    for location, files in _sources(context):
        own = []
        for skill in filter(None, (_skill(context, file, location) for file in files)):
            first = found.setdefault(skill.name, skill)
            if first is skill:
                own.append(skill)
            elif (first.body, first.description) != (skill.body, skill.description):
                message = f"is replaced by {context.name(first.file)}"
                context.issue(LoadIssueKind.SHADOWED, skill.file, message)
        ordered += sorted(own, key=lambda skill: skill.name)
    return ordered


def listing(context: PlanContext, found: Sequence[Skill]) -> Iterator[Segment]:
    """Once the list is full, the others are only named."""
    room = facts.SKILL_LIST_CHARACTERS
    for skill in (skill for skill in found if skill.is_listed):
        text = (
            f"<skill>\n  <name>{segments.escaped(skill.name)}</name>\n"
            f"  <description>{segments.escaped(skill.description)}</description>\n"
            f"  <location>{skill.location}</location>\n</skill>\n"
        )
        if (room := room - len(text)) < 0:
            text = f"{skill.name}, "
            limit = f"{facts.SKILL_LIST_CHARACTERS:,} characters"
            message = f"is listed without its description: the list of skills is over {limit}"
            context.issue(LoadIssueKind.CUT, skill.file, message, skill.description)
        yield segments.listed(ExtensionType.SKILL, skill.name, context.name(skill.file), text)


def custom_agents(context: PlanContext) -> list[Segment]:
    """The description of the `task` tool names these."""
    owners = (".github/agents", ".claude/agents")
    folders = [folder / name for folder in reversed(context.folders) for name in owners]
    found: dict[str, Segment] = {}
    for folder in (*([context.home / "agents"] if context.home else []), *folders):
        for file in context.files_below(folder, ".md"):
            fields = front_matter.parse(context.text(file) or "").fields
            name = as_text(fields.get("name")) or file.stem.removesuffix(".agent")
            if description := as_text(fields.get("description")):
                text = f"- **{name}**: {description}\n\n"
                entry = segments.listed(ExtensionType.SUBAGENT, name, context.name(file), text)
                found.setdefault(name, entry)
    return [found[name] for name in sorted(found)]


def _sources(context: PlanContext) -> Iterator[tuple[str, list[Path]]]:
    def below(folders: Iterable[Path]) -> list[Path]:
        files = (file for folder in folders for file in context.files_below(folder, "SKILL.md"))
        return [file for file in files if file.name == "SKILL.md"]

    start, *above = reversed(context.folders)
    yield "project", below(start / name for name in _PROJECT_FOLDERS)
    yield "project", below(folder / name for folder in above for name in _PROJECT_FOLDERS)
    if context.home:
        yield "user", below([context.home / "skills"])
        yield "user", below([Path.home() / ".agents/skills"])
    commands = (folder / ".claude/commands" for folder in (start, *above))
    files = (file for folder in commands for file in sorted(context.tree.children(folder)))
    yield "project", [file for file in files if file.suffix == ".md"]


def _skill(context: PlanContext, file: Path, location: str) -> Skill | None:
    text = context.text(file) or ""
    matter = front_matter.parse(text)
    is_command = file.name != "SKILL.md"
    first_line = matter.body.strip().partition("\n")[0]
    description = well_formed(as_text(matter.fields.get("description")).strip()) or first_line
    if not matter.fields and not is_command:
        message = "is not listed: it has no front matter that can be read"
    elif len(description) > facts.LONGEST_SKILL_DESCRIPTION:
        limit = f"{facts.LONGEST_SKILL_DESCRIPTION:,} characters"
        message = f"is not listed: its description is over {limit}"
    else:
        name = file.stem if is_command else as_text(matter.fields.get("name")) or file.parent.name
        is_listed = matter.fields.get("disable-model-invocation") != "true"
        return Skill(well_formed(name), file, description, location, matter.body, is_listed)
    context.issue(LoadIssueKind.SKIPPED, file, message, text)
    return None
