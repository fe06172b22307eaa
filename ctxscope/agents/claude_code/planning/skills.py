"""This module finds skills and commands as the client does."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ctxscope.agents.claude_code.planning import path_patterns
from ctxscope.agents.claude_code.planning.context import (
    PlanContext,
    line_of,
    locale_sort_key,
)
from ctxscope.agents.claude_code.planning.plugins import Plugin
from ctxscope.agents.claude_code.settings import is_true
from ctxscope.model.enums import Origin
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import as_text
from ctxscope.workspace import front_matter

_SKILL_FILE = "SKILL.md"
_LONGEST_FIRST_LINE = 100
_ONE_WORD = re.compile(r"[^\s()]+")
_HEADING_MARK = re.compile(r"^#+\s+")


@dataclass(frozen=True, slots=True, kw_only=True)
class Skill:
    """The client treats a command as a skill too."""

    name: str
    title: str
    """This is the name in its front matter, where the client lists that as well."""
    path: Path
    origin: Origin
    description: str
    body: str
    globs: tuple[str, ...]
    is_listed: bool
    has_own_trigger: bool
    """Its front matter says when to use it, or it takes arguments and so is typed by hand."""


class Skills:
    def __init__(self, context: PlanContext, plugins: Iterable[Plugin]) -> None:
        self._context = context
        self._overrides = context.settings.table("skillOverrides")
        self._nested = cache(self._nested_in)
        self._names = cache(lambda folder: {child.name for child in context.tree.children(folder)})
        folders = [*filter(None, [context.user_folder]), *context.extension_folders]
        skills = [skill for folder in folders for skill in self._skills(folder / "skills")]
        commands = [
            command for folder in folders for command in self._commands(folder / "commands")
        ]
        commands.sort(key=lambda command: locale_sort_key(command.name))
        self._found = self._distinct([*skills, *commands, *self._of_plugins(list(plugins))])

    @property
    def at_start(self) -> list[Skill]:
        return [skill for skill in self._found if not skill.globs]

    @cached_property
    def every(self) -> list[Skill]:
        return [*self._found, *(s for f in self._context.nested_folders for s in self._nested(f))]

    def after_reading(self, path: Path) -> list[Skill]:
        folders = (folder for folder in path.parents if self._context.directory in folder.parents)
        nested = [skill for folder in folders for skill in self._nested(folder)]
        scoped = (skill for skill in self._found if skill.globs)
        due = (
            skill
            for skill in (*nested, *scoped)
            if not skill.globs or path_patterns.matches(skill.globs, self._context.directory, path)
        )
        return sorted(due, key=lambda skill: locale_sort_key(skill.name))

    def _nested_in(self, folder: Path) -> list[Skill]:
        """Each says where it applies, and takes the folder's name if its own is in use."""
        where = folder.relative_to(self._context.directory).as_posix()
        taken = {skill.name for skill in self._found}
        nested = []
        for skill in self._skills(folder / ".claude" / "skills"):
            name = skill.name
            remark = f"from {where}/.claude/skills — applies when working on files under {where}/"
            if name in taken:
                remark = (
                    f'scoped to {where}/ — use this instead of the unscoped "{name}" skill '
                    f"when the files being changed are under {where}/"
                )
                name = f"{where}:{name}"
            description = f"{skill.description} ({remark})"
            nested.append(replace(skill, name=name, description=description))
        return nested

    def _of_plugins(self, plugins: list[Plugin]) -> Iterator[Skill]:
        for key, find in (("commands", self._commands), ("skills", self._skills_at)):
            for plugin in plugins:
                for skill in (skill for place in plugin.places(key) for skill in find(place)):
                    title = skill.title and f"{plugin.name}:{skill.title}"
                    yield replace(skill, name=f"{plugin.name}:{skill.name}", title=title)

    def _skills_at(self, place: Path) -> Iterator[Skill]:
        """A plugin can name one skill's folder, or a folder of skills."""
        own = self._read(place / _SKILL_FILE, place.name, place, is_command=False)
        return iter([own]) if own else self._skills(place)

    def _skills(self, folder: Path) -> Iterator[Skill]:
        children = self._context.tree.children(folder)
        for child in sorted(children, key=lambda child: locale_sort_key(child.name)):
            if skill := self._read(child / _SKILL_FILE, child.name, folder, is_command=False):
                yield skill

    def _commands(self, top: Path) -> Iterator[Skill]:
        """A folder with a SKILL.md is one command, and its other files are none."""
        tree = self._context.tree
        for path in tree.walk(top):
            is_skill = path.name == _SKILL_FILE and path.parent != top
            if is_skill or (path.suffix == ".md" and not tree.is_file(path.parent / _SKILL_FILE)):
                named = path.parent if is_skill else path.with_suffix("")
                name = named.name if path == top else ":".join(named.relative_to(top).parts)
                if command := self._read(path, name, top, is_command=True):
                    yield command

    def _read(self, path: Path, name: str, folder: Path, *, is_command: bool) -> Skill | None:
        override = self._overrides.get(name)
        if override == "off" or (saved := self._context.read(path)) is None:
            return None
        fields, body, unreadable = front_matter.parse(saved)
        if unreadable:
            message = "has front matter that is not valid YAML, so its first line is listed instead"
            self._context.issue(
                LoadIssueKind.SKIPPED, path, message, unreadable, line_of(saved, "---")
            )
        summary = as_text(fields.get("description")).strip() or _first_line(body)
        summary = summary or ("Custom command" if is_command else "Skill")
        description = " - ".join(filter(None, (summary, as_text(fields.get("when_to_use")))))
        globs = () if is_command else path_patterns.read(fields.get("paths"))
        path_patterns.report_faults(self._context, path, saved, globs)
        is_hidden = is_true(as_text(fields.get("disable-model-invocation")))
        return Skill(
            name=well_formed(name),
            title="" if is_command else self._title(as_text(fields.get("name")), path),
            path=path,
            origin=self._context.origin(folder),
            description="" if override == "name-only" else well_formed(description),
            body=body,
            globs=globs,
            has_own_trigger=bool(fields.get("when_to_use") or fields.get("argument-hint")),
            is_listed=not is_hidden and override != "user-invocable-only",
        )

    def _title(self, title: str, path: Path) -> str:
        """The client lists a title only if it is a single word that no skill is already called."""
        is_taken = not _ONE_WORD.fullmatch(title) or title in self._names(path.parent.parent)
        return "" if is_taken else well_formed(title)

    def _distinct(self, skills: Iterable[Skill]) -> list[Skill]:
        """Keep the first of each name, and of each file that links lead to."""
        by_name: dict[str, Skill] = {}
        files = set()
        for skill in skills:
            if (real := self._context.tree.resolve(skill.path)) in files:
                continue
            files.add(real)
            if (first := by_name.setdefault(skill.name, skill)) is not skill:
                message = (
                    f"is not offered, because {self._context.name(first.path)} has the same name"
                )
                self._context.issue(LoadIssueKind.SHADOWED, skill.path, message, skill.body)
        return list(by_name.values())


def _first_line(body: str) -> str:
    line = _HEADING_MARK.sub("", body.removeprefix("\ufeff").strip().partition("\n")[0].strip())
    return line if len(line) <= _LONGEST_FIRST_LINE else f"{line[: _LONGEST_FIRST_LINE - 3]}..."
