"""This module finds the edited line, or the rename, that made a file load differently."""

import posixpath
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from ctxscope.budgets.project import DirectoryView
from ctxscope.config.load import FileLine
from ctxscope.model.document import Section
from ctxscope.workspace import markdown

_LIKENESS_OF_A_RENAME = 0.5


class Edit(NamedTuple):
    place: FileLine
    """This lies in another file if only an import of the file was edited."""
    heading: str | None = None
    """The file grew most under this heading."""


def find_edit(path: str, now: DirectoryView, before: DirectoryView) -> Edit:
    saved, old = now.saved(path), earlier_text(path, now, before)
    if saved is None or saved == old:
        return Edit(next(_edited_mentions(path, now, before), FileLine(path)))
    lines, old_lines = markdown.lines(saved), markdown.lines(old or "")
    added = list(_lines_only_in(lines, old_lines))
    section = _most_grown(now, saved, old or "", added)
    within = [n for n in added if section and section.first_line <= n <= section.last_line]
    line = next(iter(within or added), None) or _first_difference(lines, old_lines)
    return Edit(FileLine(path, line), _title(section) if section else None)


def earlier_text(path: str, now: DirectoryView, before: DirectoryView) -> str | None:
    """Return the file's text at the base, under the name that it had there."""
    old = before.saved(path)
    return before.saved(_renames(now, before).get(path, path)) if old is None else old


@lru_cache(1)
def _renames(now: DirectoryView, before: DirectoryView) -> dict[str, str]:
    """The agent need not have loaded the file under its old name."""
    removed = set(before.view.tree.files).difference(now.view.tree.files)
    suffixes = tuple({posixpath.splitext(path)[1] for path in now.paths} - {""})
    return find_renames({*now.paths, *(f for f in removed if f.endswith(suffixes))}, now, before)


def find_renames(paths: Iterable[str], now: DirectoryView, before: DirectoryView) -> dict[str, str]:
    """Map each new file to the removed one, if any, with which it shares most of its text."""
    gone: dict[str, set[str]] = {}
    new: dict[str, set[str]] = {}
    for path in sorted(paths):
        if now.has(path) != before.has(path):
            files, view = (new, now) if now.has(path) else (gone, before)
            files[path] = {line.strip() for line in markdown.lines(view.saved(path) or "")} - {""}
    renames: dict[str, str] = {}
    for _, path, old in sorted(_alike_pairs(new, gone), key=lambda pair: (-pair[0], *pair[1:])):
        if path not in renames and old in gone:
            renames[path] = old
            del gone[old]
    return renames


def _alike_pairs(
    new: dict[str, set[str]], gone: dict[str, set[str]]
) -> Iterator[tuple[float, str, str]]:
    """Yield the share of text that two files have in common, then the new name and the old."""
    sizes = {path: sum(map(len, lines)) for path, lines in (gone | new).items()}
    holders: dict[str, list[str]] = {}
    for path, lines in gone.items():
        for line in lines:
            holders.setdefault(line, []).append(path)
    for path, lines in new.items():
        shared: Counter[str] = Counter()
        for line in lines:
            shared.update(dict.fromkeys(holders.get(line, ()), len(line)))
        for old, size in shared.items():
            if (likeness := size / max(sizes[path], sizes[old])) > _LIKENESS_OF_A_RENAME:
                yield likeness, path, old


def _edited_mentions(path: str, now: DirectoryView, before: DirectoryView) -> Iterator[FileLine]:
    name = path.rpartition("/")[2]
    for other in sorted(now.paths - {path}):
        lines = markdown.lines(now.saved(other) or "")
        old_lines = markdown.lines(earlier_text(other, now, before) or "")
        added = (n for n in _lines_only_in(lines, old_lines) if name in lines[n - 1])
        yield from (FileLine(other, number) for number in added)
        if any(name in old_lines[n - 1] for n in _lines_only_in(old_lines, lines)):
            yield FileLine(other, _first_difference(lines, old_lines))


def _lines_only_in(lines: Sequence[str], others: Sequence[str]) -> Iterator[int]:
    """Yield their numbers. A line diff can take quadratic time, and this does not."""
    left = Counter(line.strip() for line in others)
    for number, line in enumerate(map(str.strip, lines), 1):
        left[line] -= 1
        if line and left[line] < 0:
            yield number


def _first_difference(lines: Sequence[str], others: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip_longest(lines, others), 1) if a != b)
    return max(min(next(differing, 1), len(lines)), 1)


def _most_grown(view: DirectoryView, text: str, old: str, added: Sequence[int]) -> Section | None:
    """Titles that repeat are taken in order. A renamed section grew only by its added lines."""
    count = view.view.counter(1)
    now = markdown.sections(text)
    sizes: dict[str | None, list[int]] = {}
    for section in reversed(markdown.sections(old)):
        sizes.setdefault(_title(section), []).append(count(section.text))
    lines = markdown.lines(text)
    changes = []
    for section in now:
        if earlier := sizes.get(_title(section)):
            changes.append(count(section.text) - earlier.pop())
        else:
            own = added[bisect_left(added, section.first_line) : bisect(added, section.last_line)]
            changes.append(count("\n".join(lines[number - 1] for number in own)))
    return now[changes.index(max(changes))] if changes and max(changes) > 0 else None


def _title(section: Section) -> str | None:
    return section.title if section.level else None
