"""A status holds the few figures of the status line. It has names, and no conversation text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ctxscope.analysis.cost.command_names import command_name
from ctxscope.analysis.cost.payback import CacheState, cache_state
from ctxscope.model.basis import Basis
from ctxscope.model.compaction import SURVIVING
from ctxscope.model.document import Document, Part
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, WindowSource
from ctxscope.model.session import Session

_ACTIONABLE_KINDS = frozenset({Kind.FILES, Kind.TOOL_OUTPUT, Kind.SKILLS, *INSTRUCTION_KINDS})

Sizes = Mapping[tuple[str, str], int]
"""This maps a kind, and a file, command, tool or server of that kind, to its tokens."""


class Largest(NamedTuple):
    kind: Kind
    tokens: int
    name: str
    """This is the largest file, command, tool or server of the kind. It may be empty."""
    name_tokens: int


class Status(NamedTuple):
    total: int
    is_reported: bool
    size: int
    window: int
    is_window_a_guess: bool
    threshold: int | None
    sizes: Sizes
    """These are the parts that the user can act on."""
    is_estimated: bool
    declared_at_risk: int
    likely_at_risk: int
    cache: CacheState | None

    @property
    def largest(self) -> Largest | None:
        kinds: Counter[str] = Counter()
        for (kind, _), tokens in sorted(self.sizes.items()):
            kinds[kind] += tokens
        if not kinds:
            return None
        kind, tokens = kinds.most_common(1)[0]
        named = [(size, name) for (of, name), size in self.sizes.items() if of == kind and name]
        name_tokens, name = max(named, default=(0, ""))
        return Largest(Kind(kind), tokens, name, name_tokens)


def status_of(session: Session, document: Document) -> Status:
    declared, likely = _rules_at_risk(session, document)
    is_sent = document.reported is not None and not session.is_repo_view
    return Status(
        total=document.total,
        is_reported=document.reported is not None,
        size=document.size,
        window=document.window,
        is_window_a_guess=document.window_source is WindowSource.GUESS,
        threshold=document.threshold,
        sizes=actionable_sizes(document.parts),
        is_estimated=has_estimates(document.parts),
        declared_at_risk=declared,
        likely_at_risk=likely,
        cache=cache_state(session, session.turns[document.turn - 1]) if is_sent else None,
    )


def is_actionable(part: Part) -> bool:
    """Nobody can shrink the agent's own prompt and tools, or what the log does not show."""
    if part.kind is Kind.TOOLS:
        return bool(part.call and part.call.server)
    return part.kind in _ACTIONABLE_KINDS


def actionable_sizes(parts: Iterable[Part]) -> Counter[tuple[str, str]]:
    sizes: Counter[tuple[str, str]] = Counter()
    for part in filter(is_actionable, parts):
        sizes[part.kind.value, _name(part)] += part.tokens
    return sizes


def has_estimates(parts: Iterable[Part]) -> bool:
    return any(part.basis is Basis.ESTIMATED for part in parts if is_actionable(part))


def holds_a_rule(part: Part) -> bool:
    return part.typed and any(_rule_keys(part.text))


def _name(part: Part) -> str:
    call = part.call
    if part.kind not in (Kind.TOOL_OUTPUT, Kind.TOOLS) or not call:
        return part.path or ""
    return call.server or command_name(call.command_line).name or call.tool


def _rule_keys(text: str) -> tuple[set[str], set[str]]:
    # Most turns add nothing that the user typed, and these are slow to import.
    from ctxscope.analysis import directives
    from ctxscope.analysis.matching import key_of

    declared, likely = directives.declared_rules(text), directives.likely_rules(text)
    return {key_of(rule.text) for rule in declared}, {key_of(rule.text) for rule in likely}


def _rules_at_risk(session: Session, document: Document) -> tuple[int, int]:
    """Count the declared and the likely rules in messages that a summary would replace."""
    from ctxscope.analysis.matching import PartSearch
    from ctxscope.analysis.prompts.carry import is_carried_text

    found = [_rule_keys(part.text) for part in document.parts if part.typed]
    declared = {key for keys, _ in found for key in keys}
    likely = {key for _, keys in found for key in keys} - declared
    if not declared and not likely:
        return 0, 0
    fates = session.compaction_plan(document).part_fates
    safe = PartSearch([f.part for f in fates if f.fate in SURVIVING or is_carried_text(f.part)])
    return sum(not safe.holds(key) for key in declared), sum(not safe.holds(key) for key in likely)
