"""This module runs a config's budgets on a repository or a log."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.budgets import fail_on
from ctxscope.budgets.budget import budget_entries, options_for
from ctxscope.budgets.on_log import LogCheck
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.budgets.project import ProjectViews
from ctxscope.budgets.verdicts import CheckResult, Method, RuleVerdict, Status
from ctxscope.config.keys import ON_LOG, ON_REPO
from ctxscope.config.load import ConfigFile
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import LoadIssue, LoadIssueKind, issue_warnings
from ctxscope.workspace import git


def repo_check(
    file: ConfigFile, flags: Options, directory: Path | None = None, base: str | None = None
) -> RepoCheck:
    """`base` is a commit. With one, or with no directory, only what git sees is read."""
    if directory is None or base is not None:
        flags = replace(flags, project_only=True)
    home = file.path.parent
    directory = (directory or file.path.parent).resolve()
    project = ProjectViews(flags.tree_around(directory))
    if not project.tree.is_folder(directory):
        raise CtxscopeError(f"git sees no file in {directory}, so there is nothing to check")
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
    rules = _repo_rules(file, check) if file.config.fail_on else ()
    documents = _documents(check.project)
    unmeasured = _unmeasured(documents)
    known = _unmeasured(_documents(check.base)) if check.base else unmeasured
    added = tuple(issue for key, issue in unmeasured.items() if key not in known)
    warnings = []
    for document in documents:  # What is not measured has its own place in the report.
        warnings += issue_warnings(issue for issue in document.notes if not _is_unmeasured(issue))
        warnings += document.other_warnings
    warnings += [f"this is new since {base}: {issue}" for issue in added]
    if documents and not any(document.on_demand or _has_files(document) for document in documents):
        warnings.append(f"{documents[0].agent} finds no instruction file in this project")
    has_growth = any(
        budget.max_growth and budget.measure in ON_REPO for budget in file.config.budget
    )
    is_unchecked = has_growth and base is None
    return _decided(
        CheckResult(
            config=file.name,
            source=check.directory,
            is_log=False,
            base=commit,
            methods=_methods(documents),
            verdicts=verdicts,
            rules=rules,
            unmeasured=tuple(unmeasured.values()),
            newly_unmeasured=added,
            remarks=("max_growth was not checked, because it needs --base.",)
            if is_unchecked
            else (),
            warnings=tuple(dict.fromkeys(warnings)),
        )
    )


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


def _repo_rules(file: ConfigFile, check: RepoCheck) -> tuple[RuleVerdict, ...]:
    start = check.project.start(check.directory, options := options_for(file, check.flags))
    same_agent = replace(options, agent=start.document.agent)
    base = check.base.start(check.directory, same_agent) if check.base else None
    return tuple(fail_on.on_repo(file, start, base))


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
