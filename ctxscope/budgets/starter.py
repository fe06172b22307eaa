"""Writes a first config from today's sizes."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import tomlkit

from ctxscope.assembly.options import Options
from ctxscope.budgets import config_file
from ctxscope.budgets.checking import repo_check
from ctxscope.budgets.config import Budget, Counting, Measure
from ctxscope.budgets.config_file import ConfigFile
from ctxscope.budgets.entries import entries
from ctxscope.budgets.headroom import limit_for
from ctxscope.budgets.locating import OWN_FILE
from ctxscope.budgets.packages import package_patterns
from ctxscope.budgets.project import Project, Start
from ctxscope.budgets.rewriting import Setting, largest_size, save
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.vocabulary import Basis
from ctxscope.tokens import choice
from ctxscope.workspace.projects import git_root

_HEAD = """\
# Token budgets, held by `ctxscope check`. Each `max` began a little above the size of the day.
# After trimming, `ctxscope init --update` lowers them. A budget can also take `warn = "5k"`,
# and `max_growth = 300` or "10%" for what one pull request may add.
agent = {agent}
model = {model}
{note}
tokenizer = {tokenizer}
"""
_EXACT = "# Named, so that every machine gives the same figures or says why it cannot."
_ESTIMATED = """\
# An estimate: the model's own tokenizer was not available. It gives the same figures on every
# machine, but they can be well off the model's. For exact ones, delete this file and run
# `ctxscope init` on Python 3.12 or later, or give it --tokenizer."""

_ESTIMATE_WARNING = (
    "these sizes are estimates, and can be well off the model's own count. For exact ones, "
    "run `ctxscope init` on Python 3.12 or later, or give it --tokenizer."
)


class _Draft(NamedTuple):
    comment: str
    name: str
    measure: Measure
    directories: tuple[str, ...] = ()


class Written(NamedTuple):
    file: ConfigFile
    settings: list[Setting]
    warnings: list[str]


def write_starter(directory: Path, flags: Options) -> Written:
    """At the repository's root, or at the end of a config that has no budgets yet."""
    root = git_root(directory) or directory
    file = config_file.find(directory) or config_file.from_text(root / OWN_FILE, "")
    if file.config.budget:
        raise CtxscopeError(f"{file.name} already has budgets; `init --update` tightens them")
    flags, top = replace(flags, project_only=True), file.config
    project = Project(flags.tree_around(file.path.parent))
    named = {key: getattr(flags, key) or getattr(top, key) for key in ("agent", "model")}
    start = project.start(project.relative(file.path.parent), replace(flags, **named))
    text = file.text
    if not (file.table or top.model_fields_set & Counting.model_fields.keys()):
        # Keys that followed an [[ignore]] table would belong to it.
        head = _head(start, flags, file.path.parent)
        text = head + text if top.ignore else text + head
    drafts = _drafts(project, start, is_at_root=file.path.parent == root)
    unsized = config_file.from_text(file.path, text + _tables(file, drafts, [0] * len(drafts)))
    check = repo_check(unsized, Options(progress=flags.progress))
    sizes = [largest_size(check, entry) for entry in entries(unsized)]
    limits = [limit_for(size) for size, _ in sizes]
    save(file, text + _tables(file, drafts, limits))
    settings = [
        Setting(draft.name, "max", size, basis, None, limit)
        for draft, (size, basis), limit in zip(drafts, sizes, limits, strict=True)
    ]
    is_estimate = any(basis is Basis.ESTIMATED for _, basis in sizes)
    return Written(file, settings, [_ESTIMATE_WARNING] if is_estimate else [])


def _head(start: Start, flags: Options, home: Path) -> str:
    document = start.document
    is_exact = document.basis is not Basis.ESTIMATED
    tokenizer = document.tokenizer if is_exact else choice.pinnable(document.tokenizer)
    if is_exact and flags.tokenizer and os.path.exists(flags.tokenizer):
        tokenizer = Path(os.path.relpath(flags.tokenizer, home)).as_posix()
    return _HEAD.format(
        agent=_toml(document.agent),
        model=_toml(document.model),
        note=_EXACT if is_exact else _ESTIMATED,
        tokenizer=_toml(tokenizer),
    )


def _drafts(project: Project, start: Start, *, is_at_root: bool) -> list[_Draft]:
    files = start.files(Budget.model_validate({"measure": Measure.FILE, "max": 0}))
    packages = package_patterns(project.tree.files, files) if is_at_root else []
    drafts = [
        _Draft("What the repository puts into every first request.", "startup", Measure.STARTUP)
    ]
    if packages:
        comment = "The same for a session started in a package. Each gets its own verdict."
        drafts.append(_Draft(comment, "package startup", Measure.STARTUP, tuple(packages)))
    comment = "Startup, plus the most rules that reading any one file pulls in."
    drafts.append(_Draft(comment, "worst path", Measure.WORST_PATH))
    if files:
        comment = "Each instruction, rule and skill file. `paths` narrows it to some of them."
        drafts.append(_Draft(comment, "each file", Measure.FILE))
    return drafts


def _tables(file: ConfigFile, drafts: list[_Draft], limits: list[int]) -> str:
    lines = []
    for draft, limit in zip(drafts, limits, strict=True):
        lines += ["", f"# {draft.comment}", f"[[{'.'.join((*file.table, 'budget'))}]]"]
        lines += [f"name = {_toml(draft.name)}", f"measure = {_toml(draft.measure.value)}"]
        if draft.directories:
            lines.append(f"from = [{', '.join(map(_toml, draft.directories))}]")
        lines.append(f"max = {limit}")
    return "\n".join([*lines, ""])


def _toml(text: str) -> str:
    return tomlkit.string(text).as_string()
