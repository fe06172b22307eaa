"""This module finds the skills that the client lists."""

import html
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.pi.settings import Settings
from ctxscope.agents.planning import IssueCollector
from ctxscope.model.setup import LoadIssueKind
from ctxscope.wire.json_values import Json, as_object, as_text, as_texts
from ctxscope.workspace import globs
from ctxscope.workspace.tree import Tree

_FRONT_MATTER = re.compile(r"\ufeff?---(.*?\n)---", re.DOTALL)
_IGNORE_FILES = (".gitignore", ".ignore", ".fdignore")
_RULE_MARKS = ("!", "+", "-")


class Skill(NamedTuple):
    name: str
    description: str
    file: Path
    is_listed: bool

    def entry(self, location: str) -> str:
        fields = {"name": self.name, "description": self.description, "location": location}
        lines = (f"    <{tag}>{_escaped(text)}</{tag}>\n" for tag, text in fields.items())
        return f"  <skill>\n{''.join(lines)}  </skill>\n"


def find(found: IssueCollector, settings: Settings, directory: Path) -> list[Skill]:
    """The project's skills come before the user's, and the first of each name wins."""
    by_name: dict[str, Skill] = {}
    seen = set()
    for file in _files(found.tree, settings, directory):
        if (target := found.tree.resolve(file)) in seen:
            continue
        seen.add(target)
        if (skill := _read(found, file)) and by_name.setdefault(skill.name, skill) is not skill:
            message = f"is not listed, since {found.name(by_name[skill.name].file)} has its name"
            found.issue(LoadIssueKind.SHADOWED, file, message)
    return list(by_name.values())


def shared_folders(tree: Tree, directory: Path) -> list[Path]:
    """List the project's `.agents` folders, the nearest first."""
    above = tree.down_to(directory)[::-1] if tree.is_repository else (directory, *directory.parents)
    return [folder / ".agents" for folder in above if folder != Path.home()]


def _files(tree: Tree, settings: Settings, directory: Path) -> Iterator[Path]:
    for folder in settings.folders:
        is_users = folder == settings.home
        shared = [Path.home() / ".agents"] if is_users else shared_folders(tree, directory)
        named = as_texts(settings.read(folder / "settings.json").get("skills"))
        rules = [entry for entry in named if entry.startswith(_RULE_MARKS)]
        extra = (os.path.expanduser(e) for e in named if e not in rules and "\0" not in e)
        roots = [(Path(os.path.normpath(folder / entry)), folder) for entry in extra]
        for root, base in (*roots, *((base / "skills", base) for base in (folder, *shared))):
            files = [root] if tree.is_file(root) else _below(tree, root, is_shared=base != folder)
            yield from (file for file in files if _is_enabled(file, base, rules))


def _below(tree: Tree, root: Path, *, is_shared: bool) -> Iterator[Path]:
    """Any Markdown file can be a skill: at the top of pi's folder, or below that of `.agents`."""
    ignored: list[str] = []
    seen = set()
    pending = [root]
    while pending:
        path = pending.pop()
        if tree.is_file(path):
            if path.suffix == ".md" and (path.parent == root) != is_shared:
                yield path
        elif (real := tree.resolve(path)) not in seen:
            seen.add(real)
            children = sorted(tree.children(path))
            names = [c.relative_to(root).as_posix() + "/" * tree.is_folder(c) for c in children]
            ignored += _ignore_lines(tree, path, root) if children else []
            hidden = globs.Paths(names).matching(ignored) if ignored else set()
            children = [child for at, child in enumerate(children) if at not in hidden]
            if (file := path / "SKILL.md") in children and tree.is_file(file):
                yield file
            else:
                pending += (
                    c for c in children[::-1] if c.name[0] != "." and c.name != "node_modules"
                )


def _ignore_lines(tree: Tree, folder: Path, root: Path) -> Iterator[str]:
    prefix = "" if folder == root else f"{folder.relative_to(root).as_posix()}/"
    for name in _IGNORE_FILES:
        for line in (tree.read(folder / name) or "").splitlines():
            if line.strip() and not line.startswith("#"):
                pattern = line.removeprefix("!").removeprefix("/")
                yield "!" * line.startswith("!") + prefix + pattern


def _is_enabled(file: Path, base: Path, rules: list[str]) -> bool:
    """`!` turns off a pattern, `+` turns one path back on, and `-` turns one off for good."""
    places = (file, file.parent) if file.name == "SKILL.md" else (file,)
    marks = set()
    for mark, named in ((rule[0], rule[1:]) for rule in rules):
        in_full = os.path.normpath(base / named)
        if mark == "!":
            applies = any(fnmatch(str(p), in_full) or fnmatch(p.name, named) for p in places)
        else:
            applies = Path(in_full) in places
        if applies:
            marks.add(mark)
    return "-" not in marks and ("+" in marks or "!" not in marks)


def _read(found: IssueCollector, file: Path) -> Skill | None:
    fields = _fields(found.tree.read(file) or "")
    if fields and (description := as_text(fields.get("description"))).strip():
        name = as_text(fields.get("name")) or file.parent.name
        is_manual = as_text(fields.get("disable-model-invocation")).lower() == "true"
        return Skill(name, description, file, not is_manual)
    if file.name == "SKILL.md":
        why = "its front matter is not valid YAML" if fields is None else "it has no description"
        found.issue(LoadIssueKind.SKIPPED, file, f"pi skips this skill, since {why}")
    return None


def _fields(text: str) -> Json | None:
    """The client repairs nothing, so a value with `: ` in it loses the skill."""
    import yaml

    block = _FRONT_MATTER.match(text.replace("\r\n", "\n"))
    try:
        return as_object(yaml.load(block[1], yaml.BaseLoader)) if block else {}
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None


def _escaped(text: str) -> str:
    return html.escape(text).replace("&#x27;", "&apos;")
