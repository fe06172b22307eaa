"""Copies of files that a session paid for and did not need."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.session_bill import Bill, Span, whole
from ctxscope.analysis.advice.session_stays import Stay
from ctxscope.model.segment import Form
from ctxscope.model.vocabulary import Action

_SMALLEST_REPEAT, _SMALLEST_STALE, _SMALLEST_REREAD = 500, 1_000, 2_000
_COPIES_COMPARED = 16
_COVERED = 0.8
_SOON_AFTER_COMPACTION = 10


@dataclass
class File:
    """The copies of one file and the edits that succeeded, each in the order they entered."""

    path: str
    copies: list[Stay] = field(default_factory=list)
    edits: list[Stay] = field(default_factory=list)

    def pairs(self) -> Iterator[tuple[Stay, Stay]]:
        """Each copy as the second of a pair, with each of the few before it, latest first."""
        for at, new in enumerate(self.copies):
            for old in reversed(self.copies[max(0, at - _COPIES_COMPARED) : at]):
                yield old, new

    def edits_until(self, stay: Stay) -> int:
        return bisect(self.edits, stay.order, key=lambda edit: edit.order)

    def is_edited_between(self, old: Stay, new: Stay) -> bool:
        return self.edits_until(old) != self.edits_until(new)

    def is_edited_during(self, copy: Stay) -> bool:
        following = self.edits_until(copy)
        return following < len(self.edits) and self.edits[following].first < copy.end

    def repeats(self, old: Stay, new: Stay) -> bool:
        return (
            len(new.lines) <= len(old.lines)
            and not self.is_edited_between(old, new)
            and (old.digest == new.digest or set(old.lines).issuperset(new.lines))
        )

    @cached_property
    def repeated(self) -> dict[Stay, None]:
        pairs = self.pairs()
        return {
            new: None for old, new in pairs if old.is_there_with(new) and self.repeats(old, new)
        }

    @cached_property
    def replaced(self) -> dict[Stay, int]:
        """Each copy that a newer version joined, and the request in which it did."""
        replaced: dict[Stay, int] = {}
        for old, new in self.pairs():
            is_outdated = old.is_there_with(new) and self.is_edited_between(old, new)
            if is_outdated and old not in self.repeated and _covers(new, old):
                replaced.setdefault(old, new.first)
        return replaced

    def reread(self, compactions: frozenset[int]) -> list[Stay]:
        """A file that is read in order to edit it is needed word for word, so that is no waste."""
        again = (
            new
            for old, new in self.pairs()
            if old.end in compactions
            and 0 < new.first - old.end <= _SOON_AFTER_COMPACTION
            and new.form is Form.RESULT
            and new not in self.repeated
            and not self.is_edited_during(new)
            and self.repeats(old, new)
        )
        return list(dict.fromkeys(again))


def files_of(stays: Sequence[Stay]) -> list[File]:
    files: dict[str, File] = {}
    for stay in stays:
        call = stay.call
        if stay.path and stay.lines:
            files.setdefault(stay.path, File(stay.path)).copies.append(stay)
        elif call and call.path and call.action is Action.EDIT and _succeeded(stay):
            files.setdefault(call.path, File(call.path)).edits.append(stay)
    return list(files.values())


def repeated_read(file: File, bill: Bill) -> Iterator[Finding]:
    if _tokens(file.repeated) >= _SMALLEST_REPEAT:
        yield bill.finding(
            "repeated-read",
            whole(file.repeated),
            f"{file.path} was read {again(len(file.repeated))}, unchanged, "
            "while the same lines were still in the window",
            "Refer to the copy that is there: tell the agent not to read a file again unless "
            "it has changed, and mention a file only once.",
        )


def stale_read(file: File, bill: Bill) -> Iterator[Finding]:
    """One copy that edits have outdated is how all editing goes, so it takes a newer one too."""
    replaced = file.replaced
    if _tokens(replaced) >= _SMALLEST_STALE:
        count = len(replaced)
        yield bill.finding(
            "stale-read",
            [Span(*each) for each in replaced.items()],
            f"{file.path} was edited and read again, and "
            f"{'the old copy' if count == 1 else f'{count} old copies'} stayed in the window",
            "After an edit, have the agent read only the lines that changed. "
            "Compacting or a new session drops the old copies.",
        )


def reread_after_compaction(file: File, reread: Sequence[Stay], bill: Bill) -> Iterator[Finding]:
    if _tokens(reread) >= _SMALLEST_REREAD:
        yield bill.finding(
            "reread-after-compaction",
            whole(reread),
            f"{file.path} was read {again(len(reread))}, unchanged, "
            "soon after a compaction dropped it",
            "Have the agent write what it learns from the file into a short notes file, "
            "or say what to keep when you compact.",
        )


def times(count: int) -> str:
    return "twice" if count == 2 else f"{count:,} times"


def again(count: int) -> str:
    return "again" if count == 1 else f"again {times(count)}"


def _succeeded(stay: Stay) -> bool:
    return stay.form is Form.RESULT and not (stay.call and stay.call.failed)


def _tokens(stays: Iterable[Stay]) -> int:
    return sum(stay.tokens for stay in stays)


def _covers(new: Stay, old: Stay) -> bool:
    """Whether a copy holds most of the stretch of the file that an older one does."""
    (new_first, new_last), (old_first, old_last) = new.stretch, old.stretch
    shared = min(new_last, old_last) - max(new_first, old_first) + 1
    return shared >= _COVERED * (old_last - old_first + 1)
