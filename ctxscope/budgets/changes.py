"""This module compares what an agent loads at two revisions of a project."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from ctxscope.agents import registry
from ctxscope.analysis.advice.finding import Ignore
from ctxscope.analysis.advice.rules.setup_faults import issue_finding
from ctxscope.assembly.options import Options
from ctxscope.budgets.edits import Edit, find_edit, find_renames
from ctxscope.budgets.project import DirectoryView, ProjectViews, total
from ctxscope.model.basis import Basis, combine
from ctxscope.model.enums import Kind
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.workspace.paths import is_inside


class Loading(StrEnum):
    ALWAYS = "always"
    ON_DEMAND = "on_demand"
    NEVER = "never"
    """The file is not there, or nothing can make the agent load it."""


class FileLoad(NamedTuple):
    """An agent loads a file like this."""

    loads: Loading = Loading.NEVER
    tokens: int = 0
    listing: int = 0
    """A file that loads on demand adds this many tokens to every request, as a skill does."""
    trigger: str = ""
    kind: Kind | None = None
    basis: Basis = Basis.COUNTED
    digest: int = 0


class FileChange(NamedTuple):
    agent: str
    path: str
    before: FileLoad
    after: FileLoad
    edit: Edit
    existed: bool
    exists: bool
    shown_path: str
    """This is the file that a link leads to, if only that file's text changed, and else `path`."""
    moved: str | None = None
    """The same text loads in the same way under this other name, at the other revision."""

    @property
    def delta(self) -> int:
        return self.after.tokens - self.before.tokens

    @property
    def basis(self) -> Basis:
        return combine(self.before.basis, self.after.basis)

    @property
    def stopped_loading(self) -> bool:
        return self.after.loads is Loading.NEVER and not self.moved

    @property
    def started_loading(self) -> bool:
        return self.before.loads is Loading.NEVER and not self.moved

    @property
    def weight(self) -> tuple[bool, bool, int]:
        """Order changes by what a reviewer most needs to see."""
        is_always = Loading.ALWAYS in (self.before.loads, self.after.loads)
        listing = self.after.listing - self.before.listing
        size = 0 if self.moved else abs(self.delta) + abs(listing)
        if self.before.loads is not self.after.loads and not self.moved:
            size = max(self.before.tokens, self.after.tokens)
        return self.stopped_loading and self.exists, bool(size), size * (10 if is_always else 1)


class AgentChanges(NamedTuple):
    agent: str
    startup_before: int
    startup_after: int
    basis: Basis
    files: Sequence[FileChange]
    new_faults: Sequence[LoadIssue]
    old_faults: Sequence[LoadIssue]
    """The base had these."""
    renames: Mapping[str, str]
    """This maps a file's new name to its old one, even if it was also edited."""


def compare_revisions(
    project: ProjectViews,
    base: ProjectViews,
    directory: str,
    options: Options,
    ignore: Sequence[Ignore] = (),
) -> AgentChanges:
    """`options` names the agent."""
    now, before = (views.start(directory, options) for views in (project, base))
    files = {change.path: change for change in _file_changes(now, before, None)}
    faults, old_faults = new_faults(now, before), list(before.faults)
    for folder in _start_folders(now, before, directory):
        inner, earlier = (views.start(folder, options) for views in (project, base))
        files = {change.path: change for change in _file_changes(inner, earlier, folder)} | files
        faults += new_faults(inner, earlier)
        old_faults += earlier.faults
    for folder in _folders_with_a_cut(project, now.document.agent):
        inner, earlier = (views.start(folder, options) for views in (project, base))
        faults += (f for f in new_faults(inner, earlier) if f.cause is LoadIssueKind.CUT)
        old_faults += earlier.faults
    # `init` ignores the cuts that it finds, which must not hide that a change makes one worse.
    was_cut = {fault.path for fault in old_faults if fault.cause is LoadIssueKind.CUT}
    worse = (f for f in faults if f.cause is LoadIssueKind.CUT and f.path in was_cut)
    wanted = [*not_ignored(faults, ignore), *worse]
    faulty = {fault.path for fault in (*wanted, *old_faults)}
    return AgentChanges(
        agent=now.document.agent,
        startup_before=total(before.loaded),
        startup_after=total(now.loaded),
        basis=combine(now.basis_of(now.loaded), before.basis_of(before.loaded)),
        files=sorted(_with_moves(list(files.values())), key=lambda c: c.weight, reverse=True),
        new_faults=list({_fault_key(fault): fault for fault in wanted}.values()),
        old_faults=old_faults,
        renames=find_renames(files.keys() | faulty, now, before),
    )


def _start_folders(now: DirectoryView, before: DirectoryView, directory: str) -> list[str]:
    """List the folders whose changed files load only if the session starts there."""
    planner = registry.agents(now.document.agent)[0].planner
    names = tuple(f"/{name}" for name in planner.start_files) if planner else ()
    below = "" if directory == "." else f"{directory}/"
    files = {f for view in (now, before) for f in view.view.tree.files if f.endswith(names)}
    changed = (f for f in files if f.startswith(below) and now.saved(f) != before.saved(f))
    return sorted(set(map(posixpath.dirname, changed)) - {directory})


def _folders_with_a_cut(project: ProjectViews, agent: str) -> list[str]:
    """Look where budgets start the agent, since growth above can cut a file that nobody edited."""
    return sorted(
        {
            folder or "."
            for (folder, *_), start in project.starts.items()
            if start.document.agent == agent
            and any(note.cause is LoadIssueKind.CUT for note in start.document.notes)
        }
    )


def _file_changes(
    now: DirectoryView, before: DirectoryView, start: str | None
) -> Iterator[FileChange]:
    old, new = _loads(before, start), _loads(now, start)
    for path in sorted(old.keys() | new.keys()):
        was, is_now = old.get(path, FileLoad()), new.get(path, FileLoad())
        if was != is_now:
            existed, exists = before.has(path), now.has(path)
            edit = find_edit(path, now, before)
            real = now.real_path(path)
            is_edit = was.loads is is_now.loads and real == before.real_path(path)
            shown = real if is_edit else path
            yield FileChange(now.document.agent, path, was, is_now, edit, existed, exists, shown)


def _loads(view: DirectoryView, start: str | None) -> dict[str, FileLoad]:
    loads: dict[str, FileLoad] = {}
    when, trigger = (Loading.ON_DEMAND, f"a start in {start}") if start else (Loading.ALWAYS, "")
    for file in view.loaded:
        tokens = loads.get(file.path, FileLoad()).tokens + file.tokens
        digest = hash(file.text.strip())
        loads[file.path] = FileLoad(when, tokens, 0, trigger, file.kind, file.basis, digest)
    dead = {issue.path for issue in view.unmatched}
    for later in view.document.on_demand:
        if is_inside(later.path) and later.path not in dead:
            listed = loads.get(later.path, FileLoad())
            loads[later.path] = FileLoad(
                loads=Loading.ON_DEMAND,
                tokens=later.tokens,
                listing=listed.tokens,
                trigger=later.trigger,
                kind=later.kind,
                basis=later.basis,
                digest=hash((later.text.strip(), listed.digest)),
            )
    return loads


def _with_moves(changes: list[FileChange]) -> Iterator[FileChange]:
    """A move takes a file's name away, and gives its text to a file that loads in the same way."""
    gone = {(c.before.digest, c.before.loads): c.path for c in changes if c.stopped_loading}
    new = {(c.after.digest, c.after.loads): c.path for c in changes if c.started_loading}
    moves = {gone[key]: new[key] for key in gone.keys() & new.keys()}
    moves |= {after: before for before, after in moves.items()}
    return (change._replace(moved=moves.get(change.path)) for change in changes)


def new_faults(now: DirectoryView, before: DirectoryView) -> list[LoadIssue]:
    known = Counter(map(_fault_key, before.faults))
    cut = {f.path: len(f.unsent) for f in before.faults if f.cause is LoadIssueKind.CUT}
    new = []
    for fault in now.faults:
        known[_fault_key(fault)] -= 1
        cuts_more = fault.cause is LoadIssueKind.CUT and len(fault.unsent) > cut.get(fault.path, 0)
        if known[_fault_key(fault)] < 0 or cuts_more:
            new.append(fault)
    return new


def not_ignored(faults: Iterable[LoadIssue], ignore: Sequence[Ignore]) -> list[LoadIssue]:
    return [f for f in faults if not any(entry.matches(issue_finding(f)) for entry in ignore)]


def _fault_key(issue: LoadIssue) -> tuple[LoadIssueKind, str, str]:
    """A fault stays the same when its line or its figures move."""
    return issue.cause, issue.path, issue.subject
