"""This module writes a first config from today's sizes."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import tomlkit

from ctxscope.assembly.options import Options
from ctxscope.budgets.budget import budget_entries
from ctxscope.budgets.check import repo_check
from ctxscope.budgets.init.tighten import LimitSetting, largest_size, limit_for, save
from ctxscope.budgets.on_repo import literal_pattern
from ctxscope.budgets.project import DirectoryView, ProjectViews
from ctxscope.config import load
from ctxscope.config.find import OWN_FILE
from ctxscope.config.keys import Budget, CountingKeys, Measure
from ctxscope.config.load import ConfigFile
from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import select
from ctxscope.workspace.paths import git_root

_HEAD = """\
# `ctxscope check` enforces these token budgets. Each `max` began a little above that day's size.
# After trimming, `ctxscope init --update` lowers them. A budget can also take `warn = "5k"`,
# and `max_growth = 300` or "10%" for what one pull request may add.
agent = {agent}
model = {model}
{note}
tokenizer = {tokenizer}
"""
_EXACT = (
    "# The tokenizer is named, so that every machine gives the same figures or says why it cannot."
)
_ESTIMATED = """\
# These are estimates, because the model's own tokenizer was not available. They are the same on
# every machine, but can be well off the model's count. For exact ones, delete this file and run
# `ctxscope init` on Python 3.12 or later, or give it --tokenizer."""

_ESTIMATE_WARNING = (
    "these sizes are estimates, and can be well off the model's own count. For exact ones, "
    "run `ctxscope init` on Python 3.12 or later, or give it --tokenizer."
)

_MANIFESTS = frozenset(
    {
        "Cargo.toml", "Gemfile", "Package.swift", "build.gradle", "build.gradle.kts",
        "composer.json", "deno.json", "go.mod", "mix.exs", "package.json", "pom.xml",
        "pubspec.yaml", "pyproject.toml",
    }
)  # fmt: skip
_DEEPEST = 2


class _Draft(NamedTuple):
    comment: str
    name: str
    measure: Measure
    directories: tuple[str, ...] = ()


class CreatedConfig(NamedTuple):
    file: ConfigFile
    settings: list[LimitSetting]
    warnings: list[str]


def create_config(directory: Path, flags: Options) -> CreatedConfig:
    """Write at the repository's root, or at the end of a config that has no budgets yet."""
    root = git_root(directory) or directory
    file = load.find_config(directory) or load.config_from_text(root / OWN_FILE, "")
    if file.config.budget:
        raise CtxscopeError(f"{file.name} already has budgets; `init --update` tightens them")
    flags = replace(flags, project_only=True)
    top = file.config
    project = ProjectViews(flags.tree_around(file.path.parent))
    named = {key: getattr(flags, key) or getattr(top, key) for key in ("agent", "model")}
    start = project.start(project.relative(file.path.parent), replace(flags, **named))
    text = file.text
    if not (file.table or top.model_fields_set & CountingKeys.model_fields.keys()):
        # Keys that followed an [[ignore]] table would belong to it.
        head = _head(start, flags, file.path.parent)
        text = head + text if top.ignore else text + head
    drafts = _drafts(project, start, is_at_root=file.path.parent == root)
    unsized = load.config_from_text(file.path, text + _tables(file, drafts, [0] * len(drafts)))
    check = repo_check(unsized, Options(progress=flags.progress))
    sizes = [largest_size(check, entry) for entry in budget_entries(unsized)]
    limits = [limit_for(size) for size, _ in sizes]
    save(file, text + _tables(file, drafts, limits))
    settings = [
        LimitSetting(draft.name, "max", size, basis, None, limit)
        for draft, (size, basis), limit in zip(drafts, sizes, limits, strict=True)
    ]
    is_estimate = any(basis is Basis.ESTIMATED for _, basis in sizes)
    return CreatedConfig(file, settings, [_ESTIMATE_WARNING] if is_estimate else [])


def _head(start: DirectoryView, flags: Options, home: Path) -> str:
    document = start.document
    is_exact = document.basis is not Basis.ESTIMATED
    tokenizer = document.tokenizer if is_exact else select.pinnable(document.tokenizer)
    if is_exact and flags.tokenizer and os.path.exists(flags.tokenizer):
        tokenizer = Path(os.path.relpath(flags.tokenizer, home)).as_posix()
    return _HEAD.format(
        agent=_toml(document.agent),
        model=_toml(document.model),
        note=_EXACT if is_exact else _ESTIMATED,
        tokenizer=_toml(tokenizer),
    )


def _drafts(project: ProjectViews, start: DirectoryView, *, is_at_root: bool) -> list[_Draft]:
    files = start.files(Budget.model_validate({"measure": Measure.FILE, "max": 0}))
    packages = package_patterns(project.tree.files, files) if is_at_root else []
    drafts = [
        _Draft(
            "This limits what the repository puts into every first request.",
            "startup",
            Measure.STARTUP,
        )
    ]
    if packages:
        comment = "This does the same for a session that starts in a package. Each gets a verdict."
        drafts.append(_Draft(comment, "package startup", Measure.STARTUP, tuple(packages)))
    comment = "This adds the most rules that reading any one file pulls in."
    drafts.append(_Draft(comment, "worst path", Measure.WORST_PATH))
    if files:
        comment = "This limits each instruction, rule and skill file. `paths` can choose some."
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


def package_patterns(files: Iterable[str], instruction_files: Iterable[str]) -> list[str]:
    """Find folders near the top that have a manifest or instructions. Siblings become one glob."""
    manifests = (path for path in files if path.rpartition("/")[2] in _MANIFESTS)
    owners = {_owner(path) for path in (*manifests, *instruction_files)}
    packages = [owner for owner in owners if owner and owner.count("/") < _DEEPEST]
    siblings = Counter(map(posixpath.dirname, packages))
    patterns = set()
    for package in packages:
        parent = posixpath.dirname(package)
        has_siblings = parent and siblings[parent] > 1
        patterns.add(f"{literal_pattern(parent)}/*" if has_siblings else literal_pattern(package))
    return sorted(patterns)


def _owner(path: str) -> str:
    """A file in a hidden folder belongs to the directory that holds that folder."""
    return "/".join(takewhile(lambda name: not name.startswith("."), path.split("/")[:-1]))
