"""Runs a config's budgets on a repository or a log."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ctxscope.assembly.options import Options
from ctxscope.assembly.session import LogSession
from ctxscope.assembly.sources import open_ref
from ctxscope.budgets import on_rules
from ctxscope.budgets.config import ON_LOG, ON_REPO
from ctxscope.budgets.config_file import ConfigFile
from ctxscope.budgets.entries import entries, options_for
from ctxscope.budgets.on_log import LogCheck
from ctxscope.budgets.on_repo import RepoCheck
from ctxscope.budgets.project import Project
from ctxscope.budgets.verdicts import Method, Outcome, RuleVerdict, Status
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import Cause, Note
from ctxscope.workspace import git


def repo_check(
    file: ConfigFile, flags: Options, directory: Path | None = None, base: str | None = None
) -> RepoCheck:
    """`base` is a commit. With one, or with no directory, only what git sees is read."""
    if directory is None or base is not None:
        flags = replace(flags, project_only=True)
    home, directory = file.path.parent, (directory or file.path.parent).resolve()
    project = Project(flags.tree_around(directory))
    if not project.tree.is_folder(directory):
        raise CtxscopeError(f"git sees no file in {directory}, so there is nothing to check")
    earlier = None if base is None else replace(flags, revision=base).tree_around(directory)
    return RepoCheck(
        project=project,
        base=Project(earlier) if earlier else None,
        flags=flags,
        anchor=project.relative(home if home.is_relative_to(project.tree.root) else directory),
        directory=project.relative(directory),
    )


def check_repo(
    file: ConfigFile, flags: Options, directory: Path | None, base: str | None
) -> Outcome:
    commit = None if base is None else _merge_base(directory or file.path.parent, base, flags)
    check = repo_check(file, flags, directory, commit)
    verdicts = tuple(each for entry in entries(file) for each in check.verdicts(entry))
    rules = _repo_rules(file, check) if file.config.fail_on else ()
    documents = _documents(check.project)
    unmeasured = _unmeasured(documents)
    known = _unmeasured(_documents(check.base)) if check.base else unmeasured
    added = tuple(note for key, note in unmeasured.items() if key not in known)
    listed = {str(note) for each in documents for note in each.notes if _is_unmeasured(note)}
    warnings = [said for each in documents for said in each.warnings if said not in listed]
    warnings += [f"new since {base}: {note}" for note in added]
    if documents and not any(each.on_demand or _has_files(each) for each in documents):
        warnings.append(f"{documents[0].agent} finds no instruction file in this project")
    has_growth = any(each.max_growth and each.measure in ON_REPO for each in file.config.budget)
    is_unchecked = has_growth and base is None
    return _decided(
        Outcome(
            config=file.name,
            source=check.directory,
            is_log=False,
            base=commit,
            methods=_methods(documents),
            verdicts=verdicts,
            rules=rules,
            unmeasured=tuple(unmeasured.values()),
            newly_unmeasured=added,
            remarks=("max_growth was not evaluated: it needs --base.",) if is_unchecked else (),
            warnings=tuple(dict.fromkeys(warnings)),
        )
    )


def check_log(file: ConfigFile, flags: Options, ref: str) -> Outcome:
    session, turn, notes = open_ref(ref, flags)
    last, warnings, verdicts = session.number(turn or -1), list(session.warnings), []
    sessions: dict[str | None, LogSession] = {flags.tokenizer: session}
    used: dict[str | None, LogSession] = {}

    def opened(options: Options) -> LogSession:
        if options.tokenizer not in sessions:
            sessions[options.tokenizer] = open_ref(session.ref, options).session
        return used.setdefault(options.tokenizer, sessions[options.tokenizer])

    for entry in entries(file):
        if entry.budget.measure not in ON_LOG:
            verdicts.append(entry.skipped("applies to a repository"))
        elif entry.budget.agent not in (None, session.agent):
            verdicts.append(entry.skipped(f"applies to {entry.budget.agent}"))
        else:
            counted = opened(entry.options(flags, session.agent))
            verdicts.append(LogCheck(counted, last, warnings).verdict(entry))
    rules: tuple[RuleVerdict, ...] = ()
    if file.config.fail_on:
        rules = tuple(on_rules.on_log(file, opened(options_for(file, flags, session.agent)), last))
    return _decided(
        Outcome(
            config=file.name,
            source=session.ref,
            is_log=True,
            base=None,
            methods=_methods(each.document(last) for each in used.values()),
            verdicts=tuple(verdicts),
            rules=rules,
            remarks=notes,
            warnings=tuple(dict.fromkeys(warnings)),
        )
    )


def warn_only(outcome: Outcome) -> Outcome:
    remarks = () if outcome.ok else ("Without --warn-only, this check would fail.",)
    return replace(
        outcome,
        verdicts=tuple(replace(each, status=_softened(each.status)) for each in outcome.verdicts),
        rules=tuple(replace(each, status=_softened(each.status)) for each in outcome.rules),
        remarks=outcome.remarks + remarks,
    )


def _softened(status: Status) -> Status:
    return Status.WARN if status is Status.FAIL else status


def _repo_rules(file: ConfigFile, check: RepoCheck) -> tuple[RuleVerdict, ...]:
    start = check.project.start(check.directory, options := options_for(file, check.flags))
    same_agent = replace(options, agent=start.document.agent)
    base = check.base.start(check.directory, same_agent) if check.base else None
    return tuple(on_rules.on_repo(file, start, base))


def _decided(outcome: Outcome) -> Outcome:
    """A check that judged nothing has not passed, and a rule that was not run is said aloud."""
    unrun = [each for each in outcome.rules if each.status is Status.SKIPPED]
    if set(outcome.tally) <= {Status.SKIPPED}:
        reasons = [f"`{each.measure}`: {each.remark}" for each in outcome.verdicts]
        why = "; ".join(dict.fromkeys(reasons + [f"`{r.rule}`: {r.remark}" for r in unrun]))
        what = "budget and rule" if unrun else "budget"
        raise CtxscopeError(f"every {what} in {outcome.config} was skipped ({why})")
    said = (f"fail_on `{each.rule}` was not checked: it {each.remark}" for each in unrun)
    return replace(outcome, warnings=(*outcome.warnings, *said))


def _merge_base(directory: Path, base: str, flags: Options) -> str:
    tree = replace(flags, revision=None).tree_around(directory.resolve())
    if not tree.is_repository:
        raise CtxscopeError(f"{directory} is not in a git repository, so it has no {base!r}")
    return git.merge_base(tree.root, base, flags.revision or "HEAD")


def _documents(project: Project) -> list[Document]:
    return [start.document for start in project.starts.values()]


def _has_files(document: Document) -> bool:
    return any(part.path for part in document.parts)


def _methods(documents: Iterable[Document]) -> tuple[Method, ...]:
    return tuple({Method(d.agent, d.model, d.tokenizer, d.basis): None for d in documents})


def _is_unmeasured(note: Note) -> bool:
    return note.cause is Cause.UNMEASURED


def _unmeasured(documents: Iterable[Document]) -> dict[tuple[str, str], Note]:
    """By what stays the same when the lines above move."""
    notes = (note for document in documents for note in document.notes)
    return {(note.path, note.message): note for note in notes if _is_unmeasured(note)}
