"""Notes on instruction files that do not load when, or as often as, their author would expect."""

import re
from collections.abc import Sequence
from pathlib import Path

from ctxscope.agents.claude_code.planning import patterns
from ctxscope.agents.claude_code.planning.loader import InstructionFile, Loader
from ctxscope.agents.claude_code.planning.site import Site, line_of, matter_of
from ctxscope.agents.claude_code.planning.startup import (
    AGENTS_FILES,
    LOCAL_FILE,
    RULES,
    SHARED_FILES,
    Startup,
)
from ctxscope.agents.claude_code.planning.triggers import Waiting
from ctxscope.agents.claude_code.settings import is_true
from ctxscope.model.setup import Cause
from ctxscope.wire.values import as_text

_OTHER_AGENTS_KEYS = ("globs", "applyTo", "path")
_PATHS_KEY = re.compile(r"^paths\s*:", re.MULTILINE)
_MEANT_AS_RULES = (".mdc", ".txt", ".md", ".markdown")


def note_all(site: Site, loader: Loader, startup: Startup, waiting: Sequence[Waiting]) -> None:
    if startup.is_off:
        return
    scoped = {each.file.path: each.file for each in waiting if each.globs}
    for rule in scoped.values():
        patterns.note_faults(site, rule.path, rule.saved, rule.globs)
    unscoped = [*startup.files, *(each.file for each in waiting if not each.globs)]
    for file in unscoped:
        _note_always_on(site, file, scoped)
    _note_repeats(site, startup.files, waiting)
    texts = {file.saved for file in (*unscoped, *scoped.values())}
    for folder in (*site.folders, *site.nested_folders):
        for path, cause, message in _passed_over(site, startup, folder):
            is_wanted = site.tree.is_file(path) and not loader.excludes.hold(path)
            unsent = loader.read(path) if is_wanted else None
            if unsent and unsent.trimmed and unsent.saved not in texts:
                site.note(cause, path, message, unsent.text)


def _note_always_on(site: Site, file: InstructionFile, scoped: dict[Path, InstructionFile]) -> None:
    if file.importer in scoped and file.importer:
        message = f"loads even when {site.name(file.importer)}, the rule that imports it, does not"
        site.note(Cause.ALWAYS_ON, file.path, message)
    if file.importer or "rules" not in file.path.parts:
        return
    matter = matter_of(file.saved)
    key = next((key for key in _OTHER_AGENTS_KEYS if matter.fields.get(key)), None)
    if _PATHS_KEY.search(matter.unreadable):
        key, why = "paths", "its front matter is not valid YAML; put each pattern in quotes"
    elif key and not is_true(as_text(matter.fields.get("alwaysApply"))):
        why = f"only `paths` scopes a rule, not `{key}`"
    else:
        return
    site.note(Cause.ALWAYS_ON, file.path, f"always loads: {why}", line=line_of(file.saved, key))


def _note_repeats(site: Site, first: Sequence[InstructionFile], later: Sequence[Waiting]) -> None:
    sent = {site.tree.resolve(file.path): file.path for file in first}
    for each in later:
        earlier = sent.get(site.tree.resolve(each.file.path))
        if earlier and not each.is_agents_md:
            message = f"is the same file as {site.name(earlier)}, and is sent a second time"
            site.note(Cause.REPEATED, each.file.path, message)


def _passed_over(site: Site, startup: Startup, folder: Path) -> list[tuple[Path, Cause, str]]:
    """The files of a folder that look like instructions, with what to say if one never loads."""
    own = (folder / name for name in (*SHARED_FILES, LOCAL_FILE))
    shadow = next(filter(site.tree.is_file, own), startup.shadow)
    found = [
        (folder / ".claude" / LOCAL_FILE, Cause.SKIPPED, "is not loaded from inside .claude"),
        (folder / "claude.md", Cause.SKIPPED, "is not loaded: the name must be CLAUDE.md"),
    ]
    if shadow and not startup.reads_both:
        message = f"is not loaded, because {site.name(shadow)} exists and does not import it"
        found += ((folder / name, Cause.SHADOWED, message) for name in AGENTS_FILES)
    return found + [
        (path, Cause.SKIPPED, "is not loaded: a rule's name must end in .md")
        for path in site.tree.walk(folder / RULES)
        if path.suffix != ".md" and path.suffix.lower() in _MEANT_AS_RULES
    ]
