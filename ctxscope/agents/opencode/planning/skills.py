"""This module finds the skills that the client lists in its system prompt."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.opencode import facts
from ctxscope.agents.opencode.settings import Settings
from ctxscope.agents.opencode.system_prompt import skill_entry
from ctxscope.agents.planning import IssueCollector
from ctxscope.model.enums import Origin
from ctxscope.model.segment import Segment
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import as_object, as_text, as_texts
from ctxscope.workspace import front_matter
from ctxscope.workspace.paths import is_inside
from ctxscope.workspace.tree import Tree

_NEVER_SEARCHED = ("node_modules", "venv", "__pycache__")
_YES = ("true", "yes", "on", "1")
_NO = ("false", "no", "off", "0")


class Skill(NamedTuple):
    entry: Segment | None
    """A skill that only the user can invoke is not listed."""
    body: Segment


def skills(issues: IssueCollector, directory: Path, settings: Settings) -> list[Skill]:
    """A skill's id is its folder's name. Of two with one id, the later wins."""
    tree = issues.tree
    found: dict[str, Path] = {}
    for folder in dict.fromkeys(_folders(tree, directory, settings)):
        for file in sorted(_files(tree, folder, 0), key=str):
            id_ = file.parent.name if file.name == "SKILL.md" else file.stem
            if id_ in found and tree.read(found[id_]) != tree.read(file):
                why = f"is replaced by {issues.name(file)}"
                issues.issue(LoadIssueKind.SHADOWED, found[id_], why)
            found[id_] = file
    in_order = sorted(found, key=lambda id_: (id_.lower(), id_.swapcase()))
    return [_skill(issues, id_, found[id_]) for id_ in in_order]


def _folders(tree: Tree, directory: Path, settings: Settings) -> Iterator[Path]:
    homes = [] if tree.project_only else [Path.home()]
    switches = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")
    for shared in (".agents",) if any(map(settings.is_on, switches)) else (".claude", ".agents"):
        yield from (base / shared / "skills" for base in (*homes, *settings.on_the_way))
    for own in filter(None, (settings.user_folder, *settings.project_folders)):
        yield from (own / "skill", own / "skills")
    for config in settings.files.values():
        listed = config.get("skills")
        for path in as_texts(as_object(listed).get("paths", listed)):
            if path.startswith("~/"):
                yield from (home / path[2:] for home in homes if "\0" not in path)
            elif "://" not in path and "\0" not in path:
                yield directory / path


def _files(tree: Tree, folder: Path, depth: int) -> Iterator[Path]:
    if tree.is_file(folder / "SKILL.md"):
        yield folder / "SKILL.md"
        return
    for child in tree.children(folder):
        if child.name.startswith(".") or child.name in _NEVER_SEARCHED:
            continue
        if not depth and child.suffix == ".md" and tree.is_file(child):
            yield child
        elif depth < facts.DEEPEST_SKILL and tree.is_folder(child):
            yield from _files(tree, child, depth + 1)


def _skill(issues: IssueCollector, id_: str, file: Path) -> Skill:
    matter = front_matter.parse(issues.tree.read(file) or "")
    fields, path = matter.fields, issues.name(file)
    listed = {"id": id_, "name": fields.get("name", id_), "description": fields.get("description")}
    origin = Origin.REPO if is_inside(path) else Origin.USER
    entry = skill_entry(listed)._replace(path=path, origin=origin, is_built_in=False)
    body = entry._replace(
        id=f"body-of-{entry.id}",
        text=well_formed(matter.body.strip()),
        trigger="when invoked",
        lists=None,
    )
    is_automatic = as_text(as_object(fields.get("metadata")).get("opencode/autoinvoke")).lower()
    is_manual = as_text(fields.get("disable-model-invocation")).lower() in _YES
    if is_automatic in _NO or (is_manual and is_automatic not in _YES):
        return Skill(None, body)
    if not isinstance(fields.get("description"), str):
        issues.issue(LoadIssueKind.SKIPPED, file, "has no description, so it is not listed")
        return Skill(None, body)
    return Skill(entry, body)
