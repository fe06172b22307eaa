"""This module writes budgets from today's sizes, for a first config or for one more agent."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.rules.setup_faults import DROPPING_RULES
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import agents_in_use
from ctxscope.budgets import fail_on
from ctxscope.budgets.budget import budget_entries, options_for
from ctxscope.budgets.check import repo_check
from ctxscope.budgets.init import config_text
from ctxscope.budgets.init.drafts import Draft, drafts_for
from ctxscope.budgets.init.tighten import LimitSetting, largest_size, limit_for
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.budgets.project import DirectoryView, ProjectViews
from ctxscope.config import load
from ctxscope.config.find import OWN_FILE
from ctxscope.config.keys import ON_REPO, CountingKeys
from ctxscope.config.load import ConfigFile, FileLine
from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import select
from ctxscope.workspace.paths import git_root, is_inside

_HEAD = """\
# `ctxscope check` enforces these token budgets. Each `max` began a little above that day's size,
# and `max_growth` is what one pull request may add. After trimming, run `ctxscope init --update`.
"""
_EXACT = """\
# The tokenizer is named, so that every machine gives the same figures or says why it cannot.
"""
_ESTIMATED = """\
# These are estimates, because the model's own tokenizer was not available. They are the same on
# every machine, but can be well off the model's count. For exact ones, delete this file and run
# `ctxscope init` on Python 3.12 or later, or give it --tokenizer.
"""
_FAULTS = "\n# These faults keep instructions from the model, and the agent does not say so.\n"
_APPROVAL = "\n# A session in a package is counted as if its imports from above were approved.\n"
_ESTIMATE_WARNING = (
    "the sizes for {agent} are estimates, and can be well off the model's own count. For exact "
    "ones, run `ctxscope init` on Python 3.12 or later, or give it --tokenizer."
)
_FAULTS_NAMED = 5


class CreatedConfig(NamedTuple):
    file: ConfigFile
    agents: list[str]
    settings: list[LimitSetting]
    warnings: list[str]


def create_config(directory: Path, flags: Options, *, adds_agents: bool) -> CreatedConfig:
    """Write at the repository's root, or at the end of the config that is there."""
    root = git_root(directory) or directory
    original = load.find_config(directory) or load.config_from_text(root / OWN_FILE, "")
    if original.config.budget and not adds_agents:
        raise CtxscopeError(
            f"{original.name} already has budgets. `init --update` tightens them, "
            "and `init --agent all` adds the agents that have none."
        )
    starts = _unbudgeted_starts(original, flags)
    agents = [start.document.agent for start in starts]
    file = _with_top_level(original, starts, flags)
    drafts = [
        (draft, _own_keys(file, start, flags))
        for start in starts
        for draft in drafts_for(start, is_at_root=file.path.parent == root)
    ]
    unsized = config_text.appended(file, _tables(file, drafts, [0] * len(drafts)))
    check = _check(unsized, flags)
    if not original.text and _needs_approval(unsized, check):
        approval = _APPROVAL + config_text.pairs({"approve_imports": True})
        file = config_text.appended(file, approval)
        unsized = config_text.appended(file, _tables(file, drafts, [0] * len(drafts)))
        check = _check(unsized, flags)
    entries = budget_entries(unsized)[len(original.config.budget) :]
    settings = []
    for entry in entries:
        size, basis = largest_size(check, entry)
        name, growth = entry.budget.name or "", entry.budget.max_growth
        setting = LimitSetting(name, "max", size, basis, None, limit_for(size))
        settings.append(setting._replace(max_growth=int(growth.amount) if growth else None))
    file = config_text.appended(file, _tables(file, drafts, [each.new for each in settings]))
    was_guarded = fail_on.starts_of(original, check) if original.config.fail_on else []
    faults = _faults(file, [v for v in fail_on.starts_of(file, check) if v not in was_guarded])
    file = _ignoring(file, check.anchor, faults)
    config_text.save(original, file.text)
    return CreatedConfig(file, agents, settings, _warnings(starts[0], faults))


def _check(file: ConfigFile, flags: Options) -> RepoCheck:
    """Count as `check` will, by the config alone."""
    return repo_check(file, Options(progress=flags.progress))


def _unbudgeted_starts(file: ConfigFile, flags: Options) -> list[DirectoryView]:
    """The main agent comes first, and --model is for it alone."""
    check = repo_check(file, flags)

    def start(chosen: Options) -> DirectoryView:
        return check.project.start(check.anchor, options_for(file, chosen))

    main = start(check.flags)
    used = [] if flags.agent else agents_in_use(check.project.tree)
    others = (replace(check.flags, agent=a, model=None) for a in used if a != main.document.agent)
    unnamed = start(replace(check.flags, agent=None, model=None)).document.agent
    covered = {b.agent or unnamed for b in file.config.budget if b.measure in ON_REPO}
    starts = [each for each in (main, *map(start, others)) if each.document.agent not in covered]
    if not starts:
        whom = flags.agent or "every agent that this repository is set up for"
        raise CtxscopeError(f"{file.name} already has budgets for {whom}")
    return starts


def _with_top_level(
    file: ConfigFile, starts: Sequence[DirectoryView], flags: Options
) -> ConfigFile:
    """A config that has budgets or counting keys keeps its own choice of what fails."""
    top, main = file.config, starts[0]
    if not (top.budget or file.table or top.model_fields_set & CountingKeys.model_fields.keys()):
        note = _ESTIMATED if main.document.basis is Basis.ESTIMATED else _EXACT
        head = _HEAD + note + config_text.pairs(_counting_keys(file, main, flags))
        ignored = {entry.rule for entry in top.ignore if not entry.path}
        rules = [rule for rule in DROPPING_RULES if rule not in ignored]
        if rules and "fail_on" not in top.model_fields_set:
            head += _FAULTS + config_text.pairs({"fail_on": rules})
        # Keys that followed a table would belong to it.
        file = load.config_from_text(file.path, head + file.text)

    top = file.config
    named = [*top.fail_on_agents, *(start.document.agent for start in starts)]
    others = [agent for agent in dict.fromkeys(named) if agent != top.agent]
    if top.fail_on and others != top.fail_on_agents:
        file = config_text.with_key(file, "fail_on_agents", others)
    return file


def _counting_keys(file: ConfigFile, start: DirectoryView, flags: Options) -> dict[str, str]:
    document = start.document
    is_exact = document.basis is not Basis.ESTIMATED
    tokenizer = document.tokenizer if is_exact else select.pinnable(document.tokenizer)
    if is_exact and flags.tokenizer and os.path.exists(flags.tokenizer):
        tokenizer = Path(os.path.relpath(flags.tokenizer, file.path.parent)).as_posix()
    return {"agent": document.agent, "model": document.model, "tokenizer": tokenizer}


def _own_keys(file: ConfigFile, start: DirectoryView, flags: Options) -> dict[str, str]:
    """A budget needs no keys of its own where the top level says the same."""
    keys = _counting_keys(file, start, flags)
    is_inherited = all(getattr(file.config, key) == value for key, value in keys.items())
    return {} if is_inherited else keys


def _tables(
    file: ConfigFile, drafts: Sequence[tuple[Draft, dict[str, str]]], limits: Sequence[int]
) -> str:
    main = file.config.agent or (None if file.config.budget else drafts[0][1].get("agent"))
    tables = []
    for (draft, own), limit in zip(drafts, limits, strict=True):
        is_main = own.get("agent", main) == main
        keys = {
            "name": draft.name if is_main else f"{own['agent']} {draft.name}",
            **own,
            "measure": draft.measure.value,
            "from": list(draft.directories),
            "kinds": [draft.kind.value] if draft.kind else None,
            "max": limit,
            "max_growth": draft.max_growth,
        }
        tables.append(config_text.table(file, "budget", draft.comment, keys))
    return "".join(tables)


def _needs_approval(file: ConfigFile, check: RepoCheck) -> bool:
    """Say whether a session in a package would load more with its imports approved."""
    approving = check.flags.assumptions._replace(approves_imports=True)
    approved = replace(
        check,
        project=ProjectViews(check.project.tree),
        flags=replace(check.flags, assumptions=approving),
    )
    return any(
        start.loaded != approved.start(entry, directory).loaded
        for entry in budget_entries(file)
        for directory, start in check.starts(entry).items()
    )


def _faults(file: ConfigFile, starts: Sequence[DirectoryView]) -> list[Finding]:
    found = (f for start in starts for f in fail_on.repo_findings(file, start, file.config.fail_on))
    return list({(finding.path, finding.message): finding for finding in found}.values())


def _ignoring(file: ConfigFile, anchor: str, faults: Sequence[Finding]) -> ConfigFile:
    """The first check would otherwise fail on what was already there."""
    for rule in dict.fromkeys(fault.rule for fault in faults):
        named = (fault.path for fault in faults if fault.rule == rule and fault.path)
        paths = {posixpath.relpath(f"/{path}", f"/{anchor}") for path in named}
        if below := sorted(filter(is_inside, paths)):
            file = config_text.with_ignored(file, rule, below)
    return file


def _warnings(main: DirectoryView, faults: Sequence[Finding]) -> list[str]:
    warnings = [
        f"the config ignores a fault that is there today: {FileLine(f.path or '', f.line)}: "
        f"{f.message}"
        for f in faults[:_FAULTS_NAMED]
    ]
    if more := len(faults[_FAULTS_NAMED:]):
        warnings.append(f"it also ignores {more:,} more; its `ignore` tables list their files")
    if main.document.basis is Basis.ESTIMATED:
        warnings.append(_ESTIMATE_WARNING.format(agent=main.document.agent))
    return warnings
