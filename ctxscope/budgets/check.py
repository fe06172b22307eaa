"""This module runs a config's budgets on a repository or a log."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.assembly.repo.view import agents_in_use
from ctxscope.assembly.servers.snapshot import read_snapshot
from ctxscope.assembly.session import LogSession
from ctxscope.budgets import fail_on
from ctxscope.budgets.budget import agent_options, budget_entries, options_for, with_config
from ctxscope.budgets.changes import compare_revisions, not_ignored
from ctxscope.budgets.limit_changes import config_at, loosened
from ctxscope.budgets.on_log import LogCheck
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.budgets.project import ProjectViews
from ctxscope.budgets.review import Review
from ctxscope.budgets.verdicts import CheckResult, Method, RuleVerdict, Status
from ctxscope.config.keys import ON_LOG, ON_REPO
from ctxscope.config.load import ConfigFile
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.workspace import git


def repo_check(
    file: ConfigFile, flags: Options, directory: Path | None = None, base: str | None = None
) -> RepoCheck:
    """`base` is a commit. With one, or with no directory, only what git sees is read."""
    flags = with_config(replace(flags, is_gate=True), file, counts_plugins=False)
    if directory is None or base is not None:
        flags = replace(flags, project_only=True)
    home = file.path.parent
    directory = (directory or file.path.parent).resolve()
    project = ProjectViews(flags.tree_around(directory))
    if not project.tree.is_folder(directory):
        raise CtxscopeError(f"git sees no file in {directory}, so there is nothing to check")
    if flags.mcp_snapshot:
        read_snapshot(project.tree, flags.mcp_snapshot)
    earlier = None if base is None else replace(flags, revision=base).tree_around(directory)
    return RepoCheck(
        project=project,
        base=ProjectViews(earlier) if earlier else None,
        flags=flags,
        anchor=project.relative(home if home.is_relative_to(project.tree.root) else directory),
        directory=project.relative(directory),
    )


def check_repo(
    file: ConfigFile, flags: Options, directory: Path | None, base: str | None
) -> CheckResult:
    commit = None if base is None else _merge_base(directory or file.path.parent, base, flags)
    check = repo_check(file, flags, directory, commit)
    verdicts = tuple(verdict for entry in budget_entries(file) for verdict in check.verdicts(entry))
    rules = tuple(fail_on.on_repo(file, check)) if file.config.fail_on else ()
    judged = _documents(check.project)
    warnings = list(_load_warnings(file, check))
    if judged and not any(document.on_demand or _has_files(document) for document in judged):
        warnings.append(f"{judged[0].agent} finds no instruction file in this project")
    unbudgeted = unbudgeted_agents(check)
    review = _review(file, check, check.base, unbudgeted) if check.base else None
    unmeasured = _unmeasured(_documents(check.project))
    known = _unmeasured(_documents(check.base)) if check.base else unmeasured
    added = tuple(issue for key, issue in unmeasured.items() if key not in known)
    warnings += [f"this is new since {base}: {issue}" for issue in added]
    for views in filter(None, (check.project, check.base)):
        views.tree.require_all_files()
    remarks = [f"No budget covers {a}. `ctxscope init --agent {a}` adds some." for a in unbudgeted]
    if base is None and any(b.max_growth and b.measure in ON_REPO for b in file.config.budget):
        remarks.append("max_growth was not checked, because it needs --base.")
    return _decided(
        CheckResult(
            config=file.name,
            source=check.directory,
            is_log=False,
            base=commit,
            methods=_methods(judged),
            verdicts=verdicts,
            rules=rules,
            unmeasured=tuple(unmeasured.values()),
            newly_unmeasured=added,
            review=review,
            remarks=tuple(remarks),
            warnings=tuple(dict.fromkeys(warnings)),
        )
    )


def unbudgeted_agents(check: RepoCheck) -> list[str]:
    """Call this after the budgets are judged."""
    judged = {document.agent for document in _documents(check.project)}
    used = [] if check.flags.agent else agents_in_use(check.project.tree)
    return [agent for agent in used if agent not in judged]


def _review(
    file: ConfigFile, check: RepoCheck, base: ProjectViews, unbudgeted: Sequence[str]
) -> Review:
    judged = [document.agent for document in _documents(check.project)]
    gone = [] if check.flags.agent else agents_in_use(base.tree)
    agents = [
        compare_revisions(
            check.project, base, check.directory, agent_options(file, check.flags, a), file.ignores
        )
        for a in dict.fromkeys([*judged, *unbudgeted, *gone])
    ]
    earlier = config_at(file, base.tree)
    limits = list(loosened(file, earlier.config)) if earlier else []
    is_edited = earlier is not None and earlier.config != file.config
    return Review(agents, limits, unbudgeted, is_edited)


def _load_warnings(file: ConfigFile, check: RepoCheck) -> Iterator[str]:
    """Say where each fault was seen. With a base, the report lists the new ones instead."""
    seen: dict[str, list[str]] = {}
    for (directory, *_), start in check.project.starts.items():
        yield from start.document.other_warnings
        for issue in () if check.base else not_ignored(start.document.notes, file.ignores):
            if not _is_unmeasured(issue):  # These have their own place in the report.
                seen.setdefault(str(issue), []).append(directory or ".")
    for fault, directories in seen.items():
        first, *others = dict.fromkeys(directories)
        more = f" and {len(others):,} more" if others else ""
        yield fault if check.directory in directories else f"from {first}{more}: {fault}"


def check_log(file: ConfigFile, flags: Options, ref: str) -> CheckResult:
    session, turn, notices = open_ref(ref, flags)
    last = session.number(turn)
    warnings = list(session.warnings)
    verdicts = []
    sessions: dict[str | None, LogSession] = {flags.tokenizer: session}
    used: dict[str | None, LogSession] = {}

    def opened(options: Options) -> LogSession:
        if options.tokenizer not in sessions:
            sessions[options.tokenizer] = open_ref(session.ref, options).session
        return used.setdefault(options.tokenizer, sessions[options.tokenizer])

    for entry in budget_entries(file):
        if entry.budget.measure not in ON_LOG:
            verdicts.append(entry.skipped("applies to a repository"))
        elif entry.budget.agent not in (None, session.agent):
            verdicts.append(entry.skipped(f"applies to {entry.budget.agent}"))
        else:
            counted = opened(entry.options(flags, session.agent))
            verdicts.append(LogCheck(counted, last, warnings).verdict(entry))
    rules: tuple[RuleVerdict, ...] = ()
    if file.config.fail_on:
        rules = tuple(fail_on.on_log(file, opened(options_for(file, flags, session.agent)), last))
    return _decided(
        CheckResult(
            config=file.name,
            source=session.ref,
            is_log=True,
            base=None,
            methods=_methods(counted.document(last) for counted in used.values()),
            verdicts=tuple(verdicts),
            rules=rules,
            remarks=notices,
            warnings=tuple(dict.fromkeys(warnings)),
        )
    )


def warn_only(result: CheckResult) -> CheckResult:
    remarks = () if result.ok else ("Without --warn-only, this check would fail.",)
    return replace(
        result,
        verdicts=tuple(
            replace(verdict, status=_softened(verdict.status)) for verdict in result.verdicts
        ),
        rules=tuple(replace(rule, status=_softened(rule.status)) for rule in result.rules),
        remarks=result.remarks + remarks,
    )


def _softened(status: Status) -> Status:
    return Status.WARN if status is Status.FAIL else status


def _decided(result: CheckResult) -> CheckResult:
    """A check that judged nothing has not passed, and a rule that was not run gets a warning."""
    unrun = [rule for rule in result.rules if rule.status is Status.SKIPPED]
    if set(result.status_counts) <= {Status.SKIPPED}:
        reasons = [f"`{verdict.measure}`: {verdict.remark}" for verdict in result.verdicts]
        why = "; ".join(dict.fromkeys(reasons + [f"`{r.rule}`: {r.remark}" for r in unrun]))
        what = "budget and rule" if unrun else "budget"
        raise CtxscopeError(f"every {what} in {result.config} was skipped ({why})")
    unchecked = (f"fail_on `{rule.rule}` was not checked: it {rule.remark}" for rule in unrun)
    return replace(result, warnings=(*result.warnings, *unchecked))


def _merge_base(directory: Path, base: str, flags: Options) -> str:
    tree = replace(flags, revision=None).tree_around(directory.resolve())
    if not tree.is_repository:
        raise CtxscopeError(f"{directory} is not in a git repository, so it has no {base!r}")
    return git.merge_base(tree.root, base, flags.revision or "HEAD")


def _documents(project: ProjectViews) -> list[Document]:
    return [start.document for start in project.starts.values()]


def _has_files(document: Document) -> bool:
    return any(part.path for part in document.parts)


def _methods(documents: Iterable[Document]) -> tuple[Method, ...]:
    return tuple({Method(d.agent, d.model, d.tokenizer, d.basis): None for d in documents})


def _is_unmeasured(issue: LoadIssue) -> bool:
    return issue.cause is LoadIssueKind.UNMEASURED


def _unmeasured(documents: Iterable[Document]) -> dict[tuple[str, str], LoadIssue]:
    """Key each issue by what stays the same when the lines above it move."""
    notes = (issue for document in documents for issue in document.notes)
    return {(issue.path, issue.message): issue for issue in notes if _is_unmeasured(issue)}
