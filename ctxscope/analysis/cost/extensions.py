"""This module finds the servers, skills and subagent types that were paid for and never used."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ctxscope.analysis.cost.attribution import CarriedPart, Overhead, Role, Subject
from ctxscope.analysis.cost.groupings import is_written_call
from ctxscope.analysis.cost.spending import ThreadSpending
from ctxscope.model.enums import ExtensionType, Kind
from ctxscope.model.segment import Extension

FEWEST_SESSIONS = 5
"""Fewer sessions than this do not show that something is never used."""


class UseState(StrEnum):
    USED = "used"
    UNUSED = "unused"
    NOT_OBSERVED = "not_observed"
    """No use was seen, but too few sessions show that it was on offer."""


@dataclass(slots=True)
class ExtensionUse:
    extension: Extension
    sessions: set[str] = field(default_factory=set)
    """The logs of these sessions show that it was sent."""
    requests: int = 0
    tokens: int = 0
    """Its listing took this many tokens of one request at most."""
    cost: float = 0
    """This is for sending its listing, and not for using it."""
    uses: int = 0
    is_built_in: bool = False

    @property
    def is_waste(self) -> bool:
        return self.state is UseState.UNUSED and not self.is_built_in

    @property
    def state(self) -> UseState:
        if self.uses:
            return UseState.USED
        return UseState.UNUSED if len(self.sessions) >= FEWEST_SESSIONS else UseState.NOT_OBSERVED


def extension_uses(threads: Sequence[ThreadSpending]) -> list[ExtensionUse]:
    """List everything that was sent or used, with the dearest to send first."""
    found: dict[Extension, ExtensionUse] = {}

    def entry(extension: Extension) -> ExtensionUse:
        return found.get(extension) or found.setdefault(extension, ExtensionUse(extension))

    for each in threads:
        for extension, requests, tokens, cost in _listings(each):
            use = entry(extension)
            use.sessions.add(each.session.ref)
            use.requests += requests
            use.tokens = max(use.tokens, tokens)
            use.cost += cost
        for subject in each.thread.subjects:
            if subject.is_built_in and (listed := _extension(subject)) in found:
                found[listed].is_built_in = True
    aliases = _listed_by_short_name(threads)
    for each in threads:
        for extension, uses in _uses(each).items():
            for listed in aliases.get(extension, [extension]):
                entry(listed).uses += uses
    return sorted(found.values(), key=lambda use: (-use.cost, -use.uses, use.extension))


def _listed_by_short_name(threads: Sequence[ThreadSpending]) -> dict[Extension, set[Extension]]:
    """A plugin's skill is listed as `plugin:name`, and its use may show only a name or a folder.

    A use that fits several skills counts for each, so that none is wrongly called unused.
    """
    aliases: dict[Extension, set[Extension]] = {}
    for subject in {subject for each in threads for subject in each.thread.subjects}:
        if subject.role == Role.LISTING and (listed := _extension(subject)):
            for name in filter(None, (listed.name, listed.name.rpartition(":")[2], subject.folder)):
                aliases.setdefault(Extension(listed.type, name), set()).add(listed)
    return aliases


def _extension(subject: Subject) -> Extension | None:
    if subject.server:
        return Extension(ExtensionType.SERVER, subject.server)
    if subject.skill:
        return Extension(ExtensionType.SKILL, subject.skill)
    return Extension(ExtensionType.SUBAGENT, subject.subagent) if subject.subagent else None


def _listings(each: ThreadSpending) -> Iterator[tuple[Extension, int, int, float]]:
    listed = {
        at: extension
        for at, subject in enumerate(each.thread.subjects)
        if subject.role == Role.LISTING and (extension := _extension(subject))
    }
    parts: dict[Extension, list[CarriedPart]] = {}
    for part in each.thread.parts if listed else ():
        if part.subject in listed:
            parts.setdefault(listed[part.subject], []).append(part)
    for extension, own in parts.items():
        requests = reached = 0
        for part in own:
            requests += each.requests_with(max(part.first, reached), max(part.end, reached))
            reached = max(reached, part.end)
        if requests:
            tokens = sum(part.tokens for part in own if part.end == reached)
            yield extension, requests, tokens, sum(map(each.cost_of, own))


def _uses(each: ThreadSpending) -> Counter[Extension]:
    """A skill's body follows a call, or comes with no call when the user invokes it."""
    calls: Counter[Extension] = Counter()
    bodies: Counter[Extension] = Counter()
    for subject, amount in each.by_subject:
        if extension := _extension(subject):
            if is_written_call(subject):
                calls[extension] += amount.count
            elif subject.role == Role.OTHER and subject.kind in (Kind.SKILLS, Overhead.OUTPUT):
                bodies[extension] += amount.count
    return calls | bodies
