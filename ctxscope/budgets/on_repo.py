"""The verdicts on a repository."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from ctxscope.analysis import absence
from ctxscope.analysis.matching import PartSearch, key_of
from ctxscope.assembly.options import Options
from ctxscope.budgets import blame, patterns
from ctxscope.budgets.config import ON_REPO, Measure
from ctxscope.budgets.entries import Entry
from ctxscope.budgets.judging import judge, judge_presence
from ctxscope.budgets.project import Load, Project, Start, total
from ctxscope.budgets.verdicts import Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class RepoCheck:
    project: Project
    base: Project | None
    flags: Options
    anchor: str
    """The directory that globs start from."""
    directory: str
    """The directory being checked: the default `from`."""

    def verdicts(self, entry: Entry) -> list[Verdict]:
        budget = entry.budget
        if budget.measure not in ON_REPO:
            return [entry.skipped("applies to a session's log")]
        if not (directories := self._directories(entry)):
            return [entry.skipped("none of its `from` is in this directory")]
        options = entry.options(self.flags)
        starts = {each: self.project.start(each, options) for each in directories}
        if budget.measure is Measure.FILE:
            verdicts = list(self._files(entry, starts))
        else:
            verdict = self._presence if budget.measure is Measure.PRESENT else self._size
            verdicts = [verdict(entry, *each) for each in starts.items()]
        if budget.max_growth and not (budget.max or budget.warn or self.base):
            return [entry.skipped("max_growth needs --base")]
        return verdicts

    def _directories(self, entry: Entry) -> list[str]:
        if entry.budget.directories is None:
            return [self.directory]
        found = patterns.directories(entry, self.anchor, self.project.tree.folders)
        if self.directory == self.anchor:
            return found
        return [each for each in found if PurePosixPath(each).is_relative_to(self.directory)]

    def _at_base(self, entry: Entry, directory: str, start: Start) -> Start | None:
        """With today's agent, which the base's own files might not have chosen."""
        options = replace(entry.options(self.flags), agent=start.document.agent)
        return self.base.start(directory, options) if self.base else None

    def _size(self, entry: Entry, directory: str, start: Start) -> Verdict:
        path, loads = _loads(entry, directory, start)
        earlier = self._at_base(entry, directory, start)
        before = _loads(entry, directory, earlier)[1] if earlier else None
        return judge(
            entry,
            total(loads),
            base=None if before is None else total(before),
            basis=start.document.basis,
            directory=directory,
            path=path,
            largest=blame.largest(start, loads),
            grown=() if before is None else blame.grown(start, loads, before),
        )

    def _files(self, entry: Entry, starts: dict[str, Start]) -> Iterator[Verdict]:
        now: dict[str, Load] = {}
        before: dict[str, Load] = {}
        for directory, start in starts.items():
            now |= start.files(entry.budget)
            if earlier := self._at_base(entry, directory, start):
                before |= earlier.files(entry.budget)
        moved = {load.text: load for path, load in before.items() if path not in now}
        chosen = patterns.files(entry, self.anchor, now, start.document.agent)
        for path in sorted(chosen, key=lambda path: (-now[path].tokens, path)):
            load = now[path]
            old = before.get(path) or moved.pop(load.text, None)
            olds = [old._replace(path=path)] if old else []
            yield judge(
                entry,
                load.tokens,
                base=old.tokens if old else None,
                is_new=bool(self.base and not old),
                basis=start.document.basis,
                path=path,
                grown=blame.grown(start, [load], olds) if self.base else (),
            )

    def _presence(self, entry: Entry, directory: str, start: Start) -> Verdict:
        text, earlier = entry.budget.text or "", self._at_base(entry, directory, start)
        if _holds(start, text):
            remark = "in the first request"
            return judge_presence(entry, True, directory=directory, path=directory, remark=remark)
        why = absence.explain(text, start.document, start.view.setup())
        return judge_presence(
            entry,
            False,
            is_old=bool(earlier and not _holds(earlier, text)),
            directory=directory,
            path=directory,
            remark=f"not in the first request{f': {why}' if why else ''}",
        )


def _loads(entry: Entry, directory: str, start: Start) -> tuple[str | None, list[Load]]:
    if entry.budget.measure is Measure.WORST_PATH:
        return start.worst_path(entry.budget)
    return directory, start.startup(entry.budget)


def _holds(start: Start, text: str) -> bool:
    return PartSearch(start.document.parts).holds(key_of(text))
