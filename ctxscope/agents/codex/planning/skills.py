"""This module finds the skills that Codex lists, and fits their descriptions to its allowance."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.codex.settings import Settings
from ctxscope.agents.codex.truncation import rough_tokens
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.wire.json_values import as_object, as_text
from ctxscope.workspace import front_matter
from ctxscope.workspace.tree import Tree

_LONGEST_DESCRIPTION = 1024
_SHARE_OF_WINDOW = 0.02
_ROOT_TABLE_TOKENS = 40
_BUILT_IN = ((41, 570), (47, 624), (51, 106), (55, 225))
"""Each built-in skill's line has this many characters around its description, and in it."""


class Skill(NamedTuple):
    name: str
    description: str
    file: Path
    alias: str
    """The listing writes the file this way, below a numbered root."""
    is_listed: bool

    def line(self, longest: int | None) -> str:
        """`longest` is None if the listing has no descriptions, which is the default."""
        if longest is None:
            return f"- {self.name}: (file: {self.alias})\n"
        return f"- {self.name}: {self.description[:longest]} (file: {self.alias})\n"


def find(tree: Tree, settings: Settings) -> list[Skill]:
    """List the project's skills and then the user's, each sorted by name."""
    roots = [
        *(folder / ".codex/skills" for folder in settings.folders[::-1]),
        settings.home / "skills",
        Path.home() / ".agents/skills",
        settings.home / "skills/.system",
        *(folder / ".agents/skills" for folder in settings.folders),
    ]
    skills: dict[Path | None, Skill] = {}
    number = 0
    for root in dict.fromkeys(roots):
        is_system = root.name == ".system"
        found = [] if is_system else list(_below(tree, root, f"r{number}"))
        number += is_system or any(skill.is_listed for skill in found)
        skills = {tree.resolve(skill.file): skill for skill in found} | skills
    project = settings.folders[0]
    return sorted(
        skills.values(), key=lambda s: (not s.file.is_relative_to(project), s.name, s.file)
    )


def longest_description(skills: list[Skill], window: int) -> int:
    """Past the allowance, the longest descriptions are shortened evenly."""

    def tokens(longest: int) -> int:
        own = (len(skill.line(longest).encode()) for skill in skills if skill.is_listed)
        built_in = (around + min(length, longest) + 1 for around, length in _BUILT_IN)
        return sum(map(rough_tokens, (*own, *built_in)))

    allowance = window * _SHARE_OF_WINDOW - _ROOT_TABLE_TOKENS
    return max(bisect_right(range(_LONGEST_DESCRIPTION + 1), allowance, key=tokens) - 1, 0)


def built_in_description_tokens(longest: int) -> int:
    return sum(rough_tokens(min(length, longest)) for _, length in _BUILT_IN)


def issues(tree: Tree, skills: list[Skill], longest: int | None) -> Iterator[LoadIssue]:
    for skill in skills:
        if skill.is_listed and longest is not None and len(skill.description) > longest:
            yield LoadIssue(
                cause=LoadIssueKind.CUT,
                path=tree.name(skill.file),
                message=f"its listed description is cut to about {longest:,} characters",
                unsent=skill.description[longest:],
            )


def _below(tree: Tree, root: Path, alias: str) -> Iterator[Skill]:
    for file in tree.walk(root):
        inside = file.relative_to(root)
        if file.name != "SKILL.md" or any(name.startswith(".") for name in inside.parts):
            continue
        fields = front_matter.parse(tree.read(file) or "").fields
        description = " ".join(as_text(fields.get("description")).split())
        if len(description) > _LONGEST_DESCRIPTION:
            description = description[: _LONGEST_DESCRIPTION - 3] + "..."
        options = front_matter.parse(
            f"---\n{tree.read(file.parent / 'agents/openai.yaml') or ''}\n---\n"
        )
        implicit = as_object(options.fields.get("policy")).get("allow_implicit_invocation")
        name = " ".join(as_text(fields.get("name")).split()) or file.parent.name
        if description:
            yield Skill(
                name, description, file, f"{alias}/{inside.as_posix()}", implicit != "false"
            )
