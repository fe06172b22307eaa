"""This module finds the skills that the client lists in its system prompt."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.gemini_cli.planning.context import PlanContext
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import as_text, as_texts
from ctxscope.workspace import front_matter

_NOT_IN_A_NAME = re.compile(r'[:\\/<>*?"|]')


class Skill(NamedTuple):
    entry: Segment
    body: Segment


def skills(context: PlanContext) -> list[Skill]:
    """Of two with one name, the later wins."""
    if context.settings.value("skills", "enabled") is False:
        return []
    disabled = {name.lower() for name in as_texts(context.settings.value("skills", "disabled"))}
    found: dict[str, tuple[Path, Skill]] = {}
    for file in _files(context):
        text = context.tree.read(file) or ""
        matter = front_matter.parse(text)
        name = _NOT_IN_A_NAME.sub("-", well_formed(as_text(matter.fields.get("name"))))
        if not name or "description" not in matter.fields:
            context.issue(
                LoadIssueKind.SKIPPED,
                file,
                "lacks a name or a description, so it is not listed",
                text,
            )
        elif name.lower() not in disabled:
            if name in found and context.tree.resolve(found[name][0]) != context.tree.resolve(file):
                context.issue(
                    LoadIssueKind.SHADOWED, found[name][0], f"is replaced by {context.name(file)}"
                )
            found[name] = file, _skill(context, file, name, matter)
    return [skill for _, skill in found.values()]


def _files(context: PlanContext) -> Iterator[Path]:
    for base in dict.fromkeys(filter(None, (context.home, context.directory))):
        for folder in (base / ".gemini/skills", base / ".agents/skills"):
            files = (
                place / "SKILL.md" for place in (folder, *sorted(context.tree.children(folder)))
            )
            yield from filter(context.tree.is_file, files)


def _skill(context: PlanContext, file: Path, name: str, matter: front_matter.FrontMatter) -> Skill:
    def segment(id_: str, text: str, trigger: str | None = None) -> Segment:
        return Segment(
            id=f"{id_}:{one_line(name)}",
            kind=Kind.SKILLS,
            label=f"Skill: {one_line(name)}",
            origin=Origin.REPO if file.is_relative_to(context.directory) else Origin.USER,
            text=well_formed(text),
            path=context.name(file),
            trigger=trigger,
        )

    entry = (
        f"  <skill>\n    <name>{name}</name>\n"
        f"    <description>{as_text(matter.fields['description'])}</description>\n"
        f"    <location>{context.tree.path_in_prompt(file)}</location>\n  </skill>\n"
    )
    return Skill(
        segment("skill", entry), segment("skill-body", matter.body.strip(), "when invoked")
    )
