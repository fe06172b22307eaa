"""`duplicate-instructions` reports instructions that were in the context more than once."""

from collections.abc import Iterable, Iterator

from ctxscope.analysis.advice.carry_cost import CarryCost, WastedSpan
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.rules.repeated_reads import again
from ctxscope.analysis.lifetimes import PartLifetime
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin

_SMALLEST_DUPLICATE = 100
_SHORTEST_COPY = 30


def duplicate_instructions(
    lifetimes: Iterable[PartLifetime], carry_cost: CarryCost
) -> Iterator[Finding]:
    for label, copies in _needless_copies(filter(_instructs, lifetimes)).items():
        if sum(span.lifetime.tokens for span, _ in copies) < _SMALLEST_DUPLICATE:
            continue
        span, other = copies[-1]
        if span.lifetime.digest != other.digest:
            message = f"{label} changed and was sent again, and the old version stayed"
            fix = "Compact or start a new session, so that only the current version is read."
        elif other.label != label:
            message = f"{label} is sent beside {other.label}, which has the same text"
            fix = "Keep the text in one file, and load only that one."
        else:
            message = f"{label} was sent {again(len(copies))} with a copy still in the window"
            fix = "Send it once: a skill, command or hook's text stays until the next compaction."
        yield carry_cost.finding(
            "duplicate-instructions", [span for span, _ in copies], message, fix
        )


def _instructs(lifetime: PartLifetime) -> bool:
    """Say whether a user can change these instructions: a file, skill, command or hook's text."""
    if lifetime.tokens < _SHORTEST_COPY or lifetime.origin is Origin.AGENT:
        return False
    return lifetime.kind in (*INSTRUCTION_KINDS, Kind.SKILLS, Kind.REMINDERS)


def _needless_copies(
    lifetimes: Iterable[PartLifetime],
) -> dict[str, list[tuple[WastedSpan, PartLifetime]]]:
    """Group by label each needless copy, with the copy that made it so."""
    by_text: dict[int, PartLifetime] = {}
    by_file: dict[tuple[str, str], PartLifetime] = {}
    needless: dict[PartLifetime, tuple[WastedSpan, PartLifetime]] = {}
    for new in lifetimes:
        same = by_text.get(new.digest)
        older = by_file.get((new.id, new.path or ""))
        if same and same.is_there_with(new):
            needless[new] = WastedSpan(new, new.first), same
            continue
        if older and older.kind in INSTRUCTION_KINDS and older.first < new.first < older.end:
            needless[older] = WastedSpan(older, new.first), new
        by_text[new.digest] = by_file[new.id, new.path or ""] = new
    groups: dict[str, list[tuple[WastedSpan, PartLifetime]]] = {}
    for lifetime, copy in needless.items():
        groups.setdefault(lifetime.label, []).append(copy)
    return groups
