"""Which files, and which headings in them, a size is owed to."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ctxscope.budgets.judging import CONTRIBUTORS_NAMED
from ctxscope.budgets.project import Load, Start
from ctxscope.budgets.verdicts import Contributor, Growth, Place
from ctxscope.model.document import Section
from ctxscope.workspace import markdown


def largest(start: Start, loads: Iterable[Load]) -> tuple[Contributor, ...]:
    files = _by_file(loads).most_common(CONTRIBUTORS_NAMED)
    return tuple(Contributor(path, tokens, start.document.basis) for path, tokens in files)


def grown(start: Start, now: Sequence[Load], before: Sequence[Load]) -> tuple[Growth, ...]:
    texts, old_texts = ({load.path: load.text for load in loads} for loads in (now, before))
    growths = []
    for path, tokens in (_by_file(now) - _by_file(before)).most_common(CONTRIBUTORS_NAMED):
        heading, line = _most_grown(start, path, texts[path], old_texts.get(path, ""))
        growths.append(Growth(Place(path, line), tokens, heading, is_new=path not in old_texts))
    return tuple(growths)


def _by_file(loads: Iterable[Load]) -> Counter[str]:
    tokens: Counter[str] = Counter()
    for load in loads:
        tokens[load.path] += load.tokens
    return tokens


def _most_grown(start: Start, path: str, text: str, old: str) -> tuple[str | None, int | None]:
    """The heading's title and its line in the file. Titles that repeat are taken in order."""
    count, tree = start.view.counter(1), start.view.tree
    now, before = markdown.sections(text), markdown.sections(old)
    sizes: dict[str | None, list[int]] = {}
    for section in reversed(before):
        sizes.setdefault(_title(section), []).append(count(section.text))
    changes = [count(each.text) - (sizes.get(_title(each)) or [0]).pop() for each in now]
    if not changes or max(changes) <= 0:
        return None, None
    section = now[changes.index(max(changes))]
    lines = markdown.line_numbers(text, tree.read(tree.root / path) or text)
    return _title(section), lines[section.first_line - 1]


def _title(section: Section) -> str | None:
    return section.title if section.level else None
