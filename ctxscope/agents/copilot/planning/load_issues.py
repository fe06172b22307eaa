"""This module reports the instruction files that do not load as their authors would expect."""

import os
import re
from pathlib import Path

from ctxscope.agents.copilot.planning import imports, path_patterns
from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.agents.copilot.planning.instruction_files import (
    RULE_ENDING,
    RULES_FOLDER,
    InstructionFile,
    InstructionFiles,
)
from ctxscope.model.setup import LoadIssueKind

_MISTAKEN_KEYS = ("globs", "glob", "applyto", "apply_to", "apply-to", "appliesto", "files")


def report_issues(context: PlanContext, files: InstructionFiles) -> None:
    for rule in (*files.bare, *files.scoped, *files.nested):
        if rule.is_rule:
            _check_patterns(context, rule)
        if rule.name.endswith(RULE_ENDING):
            _check_mentions(context, rule)
    for rule in files.bare:
        _check_scope(context, rule)
    for file in files.nested:
        files.pieces(file)  # Expanding a file reports its faulty imports.
    _check_repeats(context, files)
    _check_passed_over(context, files)


def line_of(file: InstructionFile, key: str) -> int | None:
    found = re.search(rf"^{key}:", file.text, re.MULTILINE)
    return imports.line_at(file.text, found.start()) if found else None


def _check_patterns(context: PlanContext, rule: InstructionFile) -> None:
    line = line_of(rule, "applyTo")
    for pattern in rule.patterns:
        if why := path_patterns.why_dead(pattern):
            message = f"no file can match {pattern}: {why}"
            context.issue(LoadIssueKind.DEAD_GLOB, rule.path, message, line=line, subject=pattern)
        elif pattern.startswith("!"):
            message = f"loads for every file outside {pattern[1:]}: a ! takes no file away"
            context.issue(LoadIssueKind.ALWAYS_ON, rule.path, message, line=line)


def _check_scope(context: PlanContext, rule: InstructionFile) -> None:
    """A file in `.claude/rules` is meant to be always on unless it says otherwise."""
    if rule.patterns or not rule.name.endswith(RULE_ENDING) or not rule.text.strip():
        return
    key = next((key for key in rule.fields if str(key).lower() in _MISTAKEN_KEYS), "")
    if key and key != "applyTo":
        why = f"the key is applyTo, and not {key}"
    elif line_of(rule, "applyTo") and not rule.fields:
        why = "its front matter does not start on the first line"
    else:
        why = "it has no applyTo"
    line = line_of(rule, key) if key else None
    message = f"loads in every session: {why}"
    context.issue(LoadIssueKind.ALWAYS_ON, rule.path, message, line=line, subject=key)


def _check_mentions(context: PlanContext, rule: InstructionFile) -> None:
    for mention, end in imports.mentions(rule.text):
        places = (Path(os.path.normpath(at / mention)) for at in (rule.path.parent, rule.folder))
        if mention.endswith(".md") and any(map(context.tree.is_file, places)):
            message = f"@{mention} is not imported: a file in {RULES_FOLDER} has no imports"
            line = imports.line_at(rule.text, end)
            context.issue(LoadIssueKind.SKIPPED, rule.path, message, line=line, subject=mention)


def _check_repeats(context: PlanContext, files: InstructionFiles) -> None:
    """Each file's imports are expanded apart, so one that loads anyway is sent again."""
    sent = {file.name for file in (*files.tagged, *files.bare)}
    for file in files.tagged:
        imported = {piece.path for piece in files.pieces(file) if piece.path} - {file.name}
        for name in sorted(imported & sent):
            message = f"imports {name}, which is sent anyway, so the model gets it twice"
            context.issue(LoadIssueKind.REPEATED, file.path, message, subject=name)
        sent |= imported


def _check_passed_over(context: PlanContext, files: InstructionFiles) -> None:
    imported = {piece.path for file in files.tagged for piece in files.pieces(file)}
    for folder in context.folders:
        is_on_the_way = folder not in (context.folders[0], context.directory)
        for path in context.files_below(folder / RULES_FOLDER, ".md"):
            if context.name(path) in imported or path.name == "README.md":
                continue
            if not path.name.endswith(RULE_ENDING):
                message = f"never loads: its name does not end in {RULE_ENDING}"
            elif is_on_the_way:
                message = "does not load in a session that starts below its folder"
            else:
                continue
            context.issue(LoadIssueKind.SKIPPED, path, message, context.text(path) or "")
