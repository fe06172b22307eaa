"""This module reports files that do not load when, or as often as, their author expects."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from ctxscope.agents.claude_code.planning import path_patterns
from ctxscope.agents.claude_code.planning.context import PlanContext, line_of
from ctxscope.agents.claude_code.planning.instruction_files import InstructionFile, Loader
from ctxscope.agents.claude_code.planning.on_demand import OnDemandFile
from ctxscope.agents.claude_code.planning.plugins import Plugin
from ctxscope.agents.claude_code.planning.startup import (
    AGENTS_FILES,
    LOCAL_FILE,
    RULES,
    SHARED_FILES,
    Startup,
)
from ctxscope.agents.claude_code.settings import is_true, read_object
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts
from ctxscope.workspace import front_matter

_OTHER_AGENTS_KEYS = ("globs", "applyTo", "path")
_PATHS_KEY = re.compile(r"^paths\s*:", re.MULTILINE)
_MEANT_AS_RULES = (".mdc", ".txt", ".md", ".markdown")

_WHAT_A_HOOK_RUNS = ("command", "prompt", "url", "server", "tool")


def report_instruction_issues(
    context: PlanContext, loader: Loader, startup: Startup, on_demand: Sequence[OnDemandFile]
) -> None:
    if startup.is_off:
        return
    scoped = {later.file.path: later.file for later in on_demand if later.globs}
    for rule in scoped.values():
        path_patterns.report_faults(context, rule.path, rule.saved, rule.globs)
    unscoped = [*startup.files, *(later.file for later in on_demand if not later.globs)]
    for file in unscoped:
        _report_always_on(context, file, scoped)
    _report_repeats(context, startup.files, on_demand)
    texts = {file.saved for file in (*unscoped, *scoped.values())}
    for folder in (*context.folders, *context.nested_folders):
        for path, cause, message in _skipped_files(context, startup, folder):
            is_wanted = context.tree.is_file(path) and not loader.excludes.match(path)
            is_imported = context.tree.resolve(path) in loader.awaiting_approval
            unsent = loader.read(path) if is_wanted and not is_imported else None
            if unsent and unsent.trimmed and unsent.saved not in texts:
                context.issue(cause, path, message, unsent.text)


def _report_always_on(
    context: PlanContext, file: InstructionFile, scoped: dict[Path, InstructionFile]
) -> None:
    if file.importer in scoped and file.importer:
        message = (
            f"loads even when {context.name(file.importer)}, the rule that imports it, does not"
        )
        context.issue(LoadIssueKind.ALWAYS_ON, file.path, message)
    if file.importer or "rules" not in file.path.parts:
        return
    matter = front_matter.parse(file.saved)
    key = next((key for key in _OTHER_AGENTS_KEYS if matter.fields.get(key)), None)
    if _PATHS_KEY.search(matter.unreadable):
        key = "paths"
        why = "its front matter is not valid YAML; put each pattern in quotes"
    elif key and not is_true(as_text(matter.fields.get("alwaysApply"))):
        why = f"only `paths` scopes a rule, not `{key}`"
    else:
        return
    line = line_of(file.saved, f"{key}:") or line_of(file.saved, key)
    message = f"always loads: {why}"
    context.issue(LoadIssueKind.ALWAYS_ON, file.path, message, line=line, subject=key)


def _report_repeats(
    context: PlanContext, first: Sequence[InstructionFile], later: Sequence[OnDemandFile]
) -> None:
    sent = {context.tree.resolve(file.path): file.path for file in first}
    for pending in later:
        earlier = sent.get(context.tree.resolve(pending.file.path))
        if earlier and not pending.is_agents_md:
            message = f"is the same file as {context.name(earlier)}, and is sent a second time"
            context.issue(LoadIssueKind.REPEATED, pending.file.path, message)


def _skipped_files(
    context: PlanContext, startup: Startup, folder: Path
) -> list[tuple[Path, LoadIssueKind, str]]:
    """List a folder's files that look like instructions, with what to say if one never loads."""
    own = (folder / name for name in (*SHARED_FILES, LOCAL_FILE))
    shadow = next(filter(context.tree.is_file, own), startup.shadow)
    found = [
        (
            folder / ".claude" / LOCAL_FILE,
            LoadIssueKind.SKIPPED,
            "is not loaded from inside .claude",
        ),
        (folder / "claude.md", LoadIssueKind.SKIPPED, "is not loaded: the name must be CLAUDE.md"),
    ]
    if shadow and not startup.reads_both:
        message = f"is not loaded, because {context.name(shadow)} exists and does not import it"
        found += ((folder / name, LoadIssueKind.SHADOWED, message) for name in AGENTS_FILES)
    return found + [
        (path, LoadIssueKind.SKIPPED, "is not loaded: a rule's name must end in .md")
        for path in context.tree.walk(folder / RULES)
        if path.suffix != ".md" and path.suffix.lower() in _MEANT_AS_RULES
    ]


def report_unmeasured(context: PlanContext, plugins: Sequence[Plugin]) -> None:
    hook_files = (plugin.folder / "hooks" / "hooks.json" for plugin in plugins)
    holders = context.settings.files | {f: read_object(f, context.tree) for f in hook_files}
    for file, holder in holders.items():
        if context.settings.value("disableAllHooks") is not True:
            _report_hooks(context, file, as_object(holder.get("hooks")))


def _report_hooks(context: PlanContext, file: Path, events: Json) -> None:
    """A command can hold a secret, so a hash stands for it."""
    for event, groups in events.items():
        for group in as_objects(groups):
            matcher = one_line(as_text(group.get("matcher")), 80)
            for hook in as_objects(group.get("hooks")):
                words = [as_text(hook.get(key)) for key in _WHAT_A_HOOK_RUNS]
                runs = well_formed("\n".join([*words, *as_texts(hook.get("args"))]))
                digest = hashlib.sha256(runs.encode()).hexdigest()[:8]
                name = f"the {event} hook {digest}{f' on {matcher}' if matcher else ''}"
                context.issue(LoadIssueKind.UNMEASURED, file, f"{name} is not measured")
