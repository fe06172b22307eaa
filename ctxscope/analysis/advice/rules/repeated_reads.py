"""These rules report copies of files that a session paid for and did not need."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ctxscope.analysis.advice.bill_finding import times
from ctxscope.analysis.advice.carry_cost import CarryCost, WastedSpan, full_spans
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.model.enums import Action
from ctxscope.model.segment import BlockType

_SMALLEST_REPEAT = 500
_SMALLEST_STALE = 1_000
_SMALLEST_REREAD = 2_000
_COPIES_COMPARED = 16
_COVERED = 0.8
_SOON_AFTER_COMPACTION = 10


@dataclass
class FileReads:
    """This holds one file's copies and successful edits, each in the order that they entered."""

    path: str
    copies: list[PartLifetime] = field(default_factory=list)
    edits: list[PartLifetime] = field(default_factory=list)

    def pairs(self) -> Iterator[tuple[PartLifetime, PartLifetime]]:
        """Pair each copy with each of the few before it, the latest first."""
        for at, new in enumerate(self.copies):
            for old in reversed(self.copies[max(0, at - _COPIES_COMPARED) : at]):
                yield old, new

    def edits_until(self, lifetime: PartLifetime) -> int:
        return bisect(self.edits, lifetime.order, key=lambda edit: edit.order)

    def is_edited_between(self, old: PartLifetime, new: PartLifetime) -> bool:
        return self.edits_until(old) != self.edits_until(new)

    def is_edited_during(self, copy: PartLifetime) -> bool:
        following = self.edits_until(copy)
        return following < len(self.edits) and self.edits[following].first < copy.end

    def repeats(self, old: PartLifetime, new: PartLifetime) -> bool:
        return (
            len(new.lines) <= len(old.lines)
            and not self.is_edited_between(old, new)
            and (old.digest == new.digest or set(old.lines).issuperset(new.lines))
        )

    @cached_property
    def repeated(self) -> dict[PartLifetime, None]:
        pairs = self.pairs()
        return {
            new: None for old, new in pairs if old.is_there_with(new) and self.repeats(old, new)
        }

    @cached_property
    def replaced(self) -> dict[PartLifetime, int]:
        """Map each copy that a newer version joined to the request in which it did."""
        replaced: dict[PartLifetime, int] = {}
        for old, new in self.pairs():
            is_outdated = old.is_there_with(new) and self.is_edited_between(old, new)
            if is_outdated and old not in self.repeated and _covers(new, old):
                replaced.setdefault(old, new.first)
        return replaced

    def reread(self, compactions: frozenset[int]) -> list[PartLifetime]:
        """A file that is read in order to edit it is needed word for word, so that is no waste."""
        again = (
            new
            for old, new in self.pairs()
            if old.end in compactions
            and 0 < new.first - old.end <= _SOON_AFTER_COMPACTION
            and new.block_type is BlockType.RESULT
            and new not in self.repeated
            and not self.is_edited_during(new)
            and self.repeats(old, new)
        )
        return list(dict.fromkeys(again))


def files_of(lifetimes: Sequence[PartLifetime]) -> list[FileReads]:
    files: dict[str, FileReads] = {}
    for lifetime in lifetimes:
        call = lifetime.call
        if lifetime.path and lifetime.lines:
            files.setdefault(lifetime.path, FileReads(lifetime.path)).copies.append(lifetime)
        elif call and call.path and call.action is Action.EDIT and _succeeded(lifetime):
            files.setdefault(call.path, FileReads(call.path)).edits.append(lifetime)
    return list(files.values())


def repeated_read(file: FileReads, carry_cost: CarryCost) -> Iterator[Finding]:
    if _tokens(file.repeated) >= _SMALLEST_REPEAT:
        yield carry_cost.finding(
            "repeated-read",
            full_spans(file.repeated),
            f"{file.path} was read {again(len(file.repeated))}, unchanged, "
            "while the same lines were still in the window",
            "Refer to the copy that is there: tell the agent not to read a file again unless "
            "it has changed, and mention a file only once.",
        )


def stale_read(file: FileReads, carry_cost: CarryCost) -> Iterator[Finding]:
    """Report an outdated read only if a newer read is in the context too."""
    replaced = file.replaced
    if _tokens(replaced) >= _SMALLEST_STALE:
        count = len(replaced)
        yield carry_cost.finding(
            "stale-read",
            [WastedSpan(*pair) for pair in replaced.items()],
            f"{file.path} was edited and read again, and "
            f"{'the old copy' if count == 1 else f'{count} old copies'} stayed in the window",
            "After an edit, have the agent read only the lines that changed. "
            "Compacting or a new session drops the old copies.",
        )


def reread_after_compaction(
    file: FileReads, reread: Sequence[PartLifetime], carry_cost: CarryCost
) -> Iterator[Finding]:
    if _tokens(reread) >= _SMALLEST_REREAD:
        yield carry_cost.finding(
            "reread-after-compaction",
            full_spans(reread),
            f"{file.path} was read {again(len(reread))}, unchanged, "
            "soon after a compaction dropped it",
            "Have the agent write what it learns from the file into a short notes file, "
            "or say what to keep when you compact.",
        )


def again(count: int) -> str:
    return "again" if count == 1 else f"again {times(count)}"


def _succeeded(lifetime: PartLifetime) -> bool:
    return lifetime.block_type is BlockType.RESULT and not (lifetime.call and lifetime.call.failed)


def _tokens(lifetimes: Iterable[PartLifetime]) -> int:
    return sum(lifetime.tokens for lifetime in lifetimes)


def _covers(new: PartLifetime, old: PartLifetime) -> bool:
    """Say whether a copy holds most of the lines that an older one does."""
    new_first, new_last = new.line_range
    old_first, old_last = old.line_range
    shared = min(new_last, old_last) - max(new_first, old_first) + 1
    return shared >= _COVERED * (old_last - old_first + 1)
