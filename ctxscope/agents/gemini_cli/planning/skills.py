"""The skills that the client lists in its system prompt."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.gemini_cli.planning.site import Site
from ctxscope.model.segment import Segment
from ctxscope.model.setup import Cause
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.vocabulary import Kind, Origin
from ctxscope.wire.values import as_text, as_texts
from ctxscope.workspace import front_matter

_NOT_IN_A_NAME = re.compile(r'[:\\/<>*?"|]')


class Skill(NamedTuple):
    entry: Segment
    body: Segment


def skills(site: Site) -> list[Skill]:
    """Of two with one name, the later wins."""
    if site.settings.value("skills", "enabled") is False:
        return []
    disabled = {name.lower() for name in as_texts(site.settings.value("skills", "disabled"))}
    found: dict[str, tuple[Path, Skill]] = {}
    for file in _files(site):
        text = site.tree.read(file) or ""
        matter = front_matter.parse(text)
        name = _NOT_IN_A_NAME.sub("-", well_formed(as_text(matter.fields.get("name"))))
        if text.startswith("\ufeff"):
            site.note(
                Cause.SKIPPED, file, "starts with a byte-order mark, so it is not listed", text
            )
        elif not name or "description" not in matter.fields:
            site.note(
                Cause.SKIPPED, file, "lacks a name or a description, so it is not listed", text
            )
        elif name.lower() not in disabled:
            if name in found and site.tree.resolve(found[name][0]) != site.tree.resolve(file):
                site.note(Cause.SHADOWED, found[name][0], f"is replaced by {site.name(file)}")
            found[name] = file, _skill(site, file, name, matter)
    return [skill for _, skill in found.values()]


def _files(site: Site) -> Iterator[Path]:
    for base in dict.fromkeys(filter(None, (site.home, site.directory))):
        for folder in (base / ".gemini/skills", base / ".agents/skills"):
            files = (each / "SKILL.md" for each in (folder, *sorted(site.tree.children(folder))))
            yield from filter(site.tree.is_file, files)


def _skill(site: Site, file: Path, name: str, matter: front_matter.FrontMatter) -> Skill:
    def segment(id_: str, text: str, trigger: str | None = None) -> Segment:
        return Segment(
            id=f"{id_}:{one_line(name)}",
            kind=Kind.SKILLS,
            label=f"Skill: {one_line(name)}",
            origin=Origin.REPO if file.is_relative_to(site.directory) else Origin.USER,
            text=well_formed(text),
            path=site.name(file),
            trigger=trigger,
        )

    entry = (
        f"  <skill>\n    <name>{name}</name>\n"
        f"    <description>{as_text(matter.fields['description'])}</description>\n"
        f"    <location>{site.spelled(file)}</location>\n  </skill>\n"
    )
    return Skill(
        segment("skill", entry), segment("skill-body", matter.body.strip(), "when invoked")
    )
