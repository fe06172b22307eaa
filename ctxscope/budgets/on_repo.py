"""This module judges budgets on a repository."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from wcmatch import glob

from ctxscope.analysis.matching import PartSearch, key_of
from ctxscope.analysis.trace import not_loaded
from ctxscope.assembly.options import Options
from ctxscope.budgets.budget import CONTRIBUTORS_NAMED, BudgetEntry, judge, judge_presence
from ctxscope.budgets.edits import Edit, earlier_text, find_edit, find_renames
from ctxscope.budgets.project import DirectoryView, LoadedFile, ProjectViews, total
from ctxscope.budgets.verdicts import Contributor, Growth, Status, Verdict
from ctxscope.config.keys import ON_REPO, Measure
from ctxscope.config.load import FileLine
from ctxscope.model.enums import Kind
from ctxscope.workspace.globs import alternatives

_FLAGS = glob.GLOBSTAR | glob.FORCEUNIX | glob.CASE


@dataclass(frozen=True, slots=True, kw_only=True)
class RepoCheck:
    project: ProjectViews
    base: ProjectViews | None
    flags: Options
    anchor: str
    """Globs start from this directory."""
    directory: str
    """This directory is being checked, and is the default for `from`."""

    def verdicts(self, entry: BudgetEntry) -> list[Verdict]:
        budget = entry.budget
        if budget.measure not in ON_REPO:
            return [entry.skipped("applies to a session's log")]
        if not (starts := self.starts(entry)):
            return [entry.skipped("none of its `from` is in this directory")]
        if budget.measure is Measure.FILE:
            verdicts = list(self._files(entry, starts))
        else:
            verdict = self._presence if budget.measure is Measure.PRESENT else self._size
            verdicts = [verdict(entry, *pair) for pair in starts.items()]
        if budget.max_growth and not (budget.max or budget.warn or self.base):
            return [entry.skipped("max_growth needs --base")]
        if all(verdict.actual == 0 for verdict in verdicts):
            # A lost file would otherwise look like a budget that is kept.
            remark = "it measures nothing"
            return [replace(verdict, status=Status.WARN, remark=remark) for verdict in verdicts]
        return verdicts

    def start(self, entry: BudgetEntry, directory: str) -> DirectoryView:
        return self.project.start(directory, entry.options(self.flags))

    def starts(self, entry: BudgetEntry) -> dict[str, DirectoryView]:
        return {directory: self.start(entry, directory) for directory in self._directories(entry)}

    def _directories(self, entry: BudgetEntry) -> list[str]:
        if entry.budget.directories is None:
            return [self.directory]
        found = _matching_directories(entry, self.anchor, self.project.tree.folders)
        if self.directory == self.anchor:
            return found
        return [folder for folder in found if PurePosixPath(folder).is_relative_to(self.directory)]

    def at_base(
        self, entry: BudgetEntry, directory: str, start: DirectoryView
    ) -> DirectoryView | None:
        """Use today's agent, which the base's own files might not have chosen."""
        options = replace(entry.options(self.flags), agent=start.document.agent)
        return self.base.start(directory, options) if self.base else None

    def _size(self, entry: BudgetEntry, directory: str, start: DirectoryView) -> Verdict:
        path, loaded = _measured_files(entry, directory, start)
        earlier = self.at_base(entry, directory, start)
        before = _measured_files(entry, directory, earlier)[1] if earlier else None
        return judge(
            entry,
            total(loaded),
            base=None if before is None else total(before),
            basis=start.basis_of(loaded),
            directory=directory,
            path=path,
            largest=_largest_files(start, loaded),
            grown=_grown_files(start, earlier, loaded, before or ()),
        )

    def _files(self, entry: BudgetEntry, starts: dict[str, DirectoryView]) -> Iterator[Verdict]:
        now: dict[str, LoadedFile] = {}
        before: dict[str, LoadedFile] = {}
        earlier = None
        for directory, start in starts.items():
            now |= start.files(entry.budget.kinds)
            if earlier := self.at_base(entry, directory, start):
                before |= earlier.files(entry.budget.kinds)
        if not now and entry.budget.paths is None:
            yield judge(entry, 0, basis=start.document.basis)
            return
        renames = find_renames(now.keys() ^ before.keys(), start, earlier) if earlier else {}
        unclaimed = before.keys() - now.keys() - set(renames.values())
        moved = {file.text: file for path, file in before.items() if path in unclaimed}
        chosen = _matching_files(entry, self.anchor, now, start.document.agent)
        for path in sorted(chosen, key=lambda path: (-now[path].tokens, path)):
            file = now[path]
            old = before.get(path) or before.get(renames.get(path, ""))
            old = old or moved.pop(file.text, None)
            olds = [old._replace(path=path)] if old else []
            yield judge(
                entry,
                file.tokens,
                base=old.tokens if old else None,
                is_new=bool(self.base and not old),
                basis=start.basis_of([file]),
                path=path,
                grown=_grown_files(start, earlier, [file], olds),
            )

    def _presence(self, entry: BudgetEntry, directory: str, start: DirectoryView) -> Verdict:
        text = entry.budget.text or ""
        earlier = self.at_base(entry, directory, start)
        if _holds(start, text):
            remark = "in the first request"
            return judge_presence(entry, True, directory=directory, path=directory, remark=remark)
        why = not_loaded.why_not_loaded(text, start.document, start.view.setup())
        return judge_presence(
            entry,
            False,
            is_old=bool(earlier and not _holds(earlier, text)),
            directory=directory,
            path=directory,
            remark=f"not in the first request{f': {why}' if why else ''}",
        )


def _measured_files(
    entry: BudgetEntry, directory: str, start: DirectoryView
) -> tuple[str | None, list[LoadedFile]]:
    if entry.budget.measure is Measure.WORST_PATH:
        return start.worst_path(entry.budget.kinds)
    return directory, start.startup(entry.budget.kinds)


def _holds(start: DirectoryView, text: str) -> bool:
    return PartSearch(start.document.parts).holds(key_of(text))


def _largest_files(start: DirectoryView, loaded: Sequence[LoadedFile]) -> tuple[Contributor, ...]:
    files = _by_file(loaded).most_common(CONTRIBUTORS_NAMED)
    return tuple(
        Contributor(path, tokens, start.basis_of(file for file in loaded if file.path == path))
        for path, tokens in files
    )


def _grown_files(
    start: DirectoryView,
    earlier: DirectoryView | None,
    now: Sequence[LoadedFile],
    before: Sequence[LoadedFile],
) -> tuple[Growth, ...]:
    if not earlier:
        return ()
    old = _by_file(before)
    # A request holds only a skill's description, so no heading of its body explains the growth.
    listed = {file.path for file in now if file.kind is Kind.SKILLS and file in start.loaded}
    return tuple(
        Growth(
            path,
            tokens,
            Edit(FileLine(path, 1)) if path in listed else find_edit(path, start, earlier),
            is_new=path not in old and earlier_text(path, start, earlier) is None,
            started_loading=path not in old,
        )
        for path, tokens in (_by_file(now) - old).most_common(CONTRIBUTORS_NAMED)
    )


def _by_file(loaded: Iterable[LoadedFile]) -> Counter[str]:
    tokens: Counter[str] = Counter()
    for file in loaded:
        tokens[file.path] += file.tokens
    return tokens


def _matching_directories(entry: BudgetEntry, anchor: str, folders: Collection[str]) -> list[str]:
    patterns = entry.budget.directories or ()
    return _select(entry, "from", patterns, anchor, folders, _FLAGS, "directory of the project")


def _matching_files(
    entry: BudgetEntry, anchor: str, paths: Collection[str], agent: str
) -> list[str]:
    noun = f"instruction, rule or skill file that {agent} loads"
    if (patterns := entry.budget.paths) is None:
        return list(paths)
    return _select(entry, "paths", patterns, anchor, paths, _FLAGS | glob.DOTGLOB, noun)


def literal_pattern(path: str) -> str:
    """Return a pattern that matches this path alone."""
    return glob.escape(path, unix=True).replace("\\-", "-")


def _select(
    entry: BudgetEntry,
    key: str,
    patterns: Sequence[str],
    anchor: str,
    names: Collection[str],
    flags: int,
    noun: str,
) -> list[str]:
    chosen: list[str] = []
    for pattern in patterns:
        plain = posixpath.normpath(posixpath.join(anchor, pattern))
        anchored = alternatives(
            posixpath.normpath(posixpath.join(literal_pattern(anchor), pattern))
        )
        if anchored is None:
            raise entry.error(key, f"the `{key}` pattern has too many alternatives")
        found = [plain] if plain in names else glob.globfilter(names, anchored, flags=flags)
        if not found:
            below = "" if anchor == "." else f", from {anchor!r}"
            raise entry.error(key, f"the `{key}` pattern {pattern!r} matches no {noun}{below}")
        chosen += found
    return list(dict.fromkeys(chosen))
