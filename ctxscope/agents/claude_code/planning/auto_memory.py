"""This module loads the index of the client's own notes on a project, and applies its caps."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ctxscope.agents.claude_code.planning.context import PlanContext, line_of
from ctxscope.agents.claude_code.planning.instruction_files import InstructionFile, Loader, Scope
from ctxscope.model.setup import LoadIssueKind
from ctxscope.wire.json_values import as_text
from ctxscope.workspace.paths import worktrees

_MOST_LINES = 200
_MOST_CHARACTERS = 25_000
_LONGEST_FOLDER_NAME = 200
_LONGEST_QUOTE = 80


def index(context: PlanContext, loader: Loader) -> list[InstructionFile]:
    is_off = context.settings.is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    if is_off or not context.user_folder or context.settings.value("autoMemoryEnabled") is False:
        return []
    file = loader.read(_folder(context, context.user_folder) / "MEMORY.md")
    if not file or not file.trimmed:
        return []
    return [replace(file, scope=Scope.MEMORY, text=_capped(context, file))]


def first_lines(text: str, limit: int) -> str:
    """Return as many whole lines as fit, or the start of a first line that does not."""
    end = text.rfind("\n", 0, limit + 1)
    return text if len(text) <= limit else text[: end if end > 0 else limit]


def _folder(context: PlanContext, user_folder: Path) -> Path:
    if chosen := as_text(context.settings.value("autoMemoryDirectory")):
        return context.directory / os.path.expanduser(chosen)
    root = context.tree.root
    main = next((tree for tree in worktrees(root) if (tree / ".git").is_dir()), root)
    name = re.sub(r"[^A-Za-z0-9]", "-", str(main))
    projects = user_folder / "projects"
    if len(name) > _LONGEST_FOLDER_NAME:
        start = f"{name[:_LONGEST_FOLDER_NAME]}-"
        name = next(
            (f.name for f in context.tree.children(projects) if f.name.startswith(start)), ""
        )
    return projects / name / "memory"


def _capped(context: PlanContext, file: InstructionFile) -> str:
    text = file.trimmed
    kept = first_lines("\n".join(text.split("\n")[:_MOST_LINES]), _MOST_CHARACTERS)
    if kept == text:
        return text
    unsent = text[len(kept) :].removeprefix("\n")
    message = f"is cut at {_MOST_LINES} lines or {_MOST_CHARACTERS:,} characters"
    context.issue(LoadIssueKind.CUT, file.path, message, unsent, line_of(file.saved, unsent[:200]))
    return f"{kept}\n\n{_warning(text, kept, unsent)}"


def _warning(text: str, kept: str, unsent: str) -> str:
    """Return the line that the client adds to the file's text."""
    total = text.count("\n") + 1
    shown = kept.count("\n") + 1
    size = _kilobytes(len(text))
    if len(text) <= _MOST_CHARACTERS:
        excess = f"{total} lines (limit: {_MOST_LINES})"
    elif total <= _MOST_LINES:
        excess = f"{size} (limit: {_kilobytes(_MOST_CHARACTERS)}) — index entries are too long"
    else:
        excess = f"{total} lines and {size}"
    quote = unsent.partition("\n")[0].strip()
    quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[: _LONGEST_QUOTE - 1]}…"
    return (
        f"> WARNING: MEMORY.md is {excess}. Only part of it was loaded: {total - shown} of {total} "
        f'lines were cut off, starting at line {shown + 1} ("{quote}"). '
        "Keep index entries to one line under ~200 chars; move detail into topic files."
    )


def _kilobytes(characters: int) -> str:
    return f"{characters / 1024:.1f}".removesuffix(".0") + "KB"
