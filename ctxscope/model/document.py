"""A document is everything that the model received on one turn, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ctxscope.model.basis import Basis, basis_of, combine
from ctxscope.model.enums import Fidelity, Kind, Missing, Origin, WindowSource
from ctxscope.model.segment import ToolCall
from ctxscope.model.setup import LoadIssue, OnDemand

UNSEEN_HEAD_ID = "unseen"
UNSEEN_PIECE_PREFIX = "unseen-head:"

_Label = TypeVar("_Label", Kind, Origin)


class UnseenPiece(NamedTuple):
    """Some evidence says that about this many of the unseen tokens at the start are this."""

    name: str
    label: str
    tokens: int


class Window(NamedTuple):
    tokens: int
    source: WindowSource


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """A part is a counted piece of a document."""

    id: str
    """The id is unique in its document, and the same from turn to turn."""
    kind: Kind
    label: str
    path: str | None
    role: str | None
    origin: Origin
    entered: int
    """The part has been there without a break since this turn."""
    start: int
    """This many tokens come before the part."""
    tokens: int
    """This covers the text, and the provider's overhead for it."""
    basis: Basis
    text: str
    typed: bool = False
    """The user typed it into the chat."""
    call: ToolCall | None = None
    trigger: str | None = None
    file_text: str | None = None
    lacks_text: bool = False
    is_thinking: bool = False
    changes_tools: bool = False

    @property
    def is_tool_definition(self) -> bool:
        return self.kind is Kind.TOOLS and self.call is not None

    @property
    def is_in_head(self) -> bool:
        """The part comes before the first message."""
        return self.is_unseen_head or self.is_tool_definition or self.kind is Kind.SYSTEM

    @property
    def is_unseen_head(self) -> bool:
        """These unseen tokens were there from the first turn, ahead of the conversation."""
        return self.id == UNSEEN_HEAD_ID or self.id.startswith(UNSEEN_PIECE_PREFIX)


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A document is one turn's request, split into parts that add up to `size`."""

    agent: str
    model: str
    source: str
    turn: int
    turns: int
    fidelity: Fidelity
    tokenizer: str
    basis: Basis
    """This is `counted` for the model's own tokenizer, and `estimated` for a stand-in."""
    window: int
    window_source: WindowSource
    threshold: int | None
    """The agent compacts at this size, if it compacts at all."""
    reported: int | None
    counted: int
    """This is the sum of all parts but the unseen ones."""
    parts: tuple[Part, ...]
    assumed_unseen: int = 0
    """A turn with no usage is taken to hold this many unseen tokens, as its parent did."""
    client_version: str | None = None
    is_pending: bool = False
    """The agent has compacted and sent nothing since. This is what it will start from."""
    compacted_since: bool = False
    """This is the last request, and the agent has compacted after it."""
    missing: tuple[Missing, ...] = ()
    """A partial document lacks these."""
    warnings: tuple[str, ...] = ()
    """These describe `notes`, and then repeat `other_warnings`."""
    other_warnings: tuple[str, ...] = ()
    on_demand: tuple[OnDemand, ...] = ()
    """A repo view has not loaded these yet."""
    notes: tuple[LoadIssue, ...] = ()
    """These say what a repo view's agent would cut or skip, and what was not measured."""

    @property
    def total(self) -> int:
        """Return the provider's figure where there is one, and else the sum of the parts."""
        return self.counted + self.assumed_unseen if self.reported is None else self.reported

    @property
    def size(self) -> int:
        """Return the sum of the parts, of which every share is a fraction."""
        return max(self.total, self.counted)

    @property
    def parts_basis(self) -> Basis:
        """This is `estimated` if the tokenizer or any kind's sum is, and `counted` otherwise."""
        logged = (part for part in self.parts if part.kind is not Kind.UNSEEN)
        bases = (Basis.ESTIMATED,) if self.assumed_unseen else ()
        return combine(self.basis, basis_of(logged), *bases)

    @property
    def total_basis(self) -> Basis:
        return self.parts_basis if self.reported is None else Basis.REPORTED

    @property
    def size_basis(self) -> Basis:
        return Basis.REPORTED if self.size == self.reported else self.parts_basis

    @property
    def is_repo_view(self) -> bool:
        return self.fidelity is Fidelity.PREDICTED

    def basis_of_kind(self, kind: Kind) -> Basis:
        if kind is Kind.UNSEEN:  # Splitting them is an estimate, but their sum is a remainder.
            is_exact = self.reported is not None and self.basis is Basis.COUNTED
            return Basis.REPORTED if is_exact else Basis.ESTIMATED
        return basis_of(part for part in self.parts if part.kind is kind)

    def basis_of_sum(self, parts: Sequence[Part]) -> Basis:
        """The pieces of the unseen start are estimates, but together they are a remainder."""
        logged = [part for part in parts if part.kind is not Kind.UNSEEN]
        if len(logged) == len(parts):
            return basis_of(logged)
        return combine(basis_of(logged), self.basis_of_kind(Kind.UNSEEN))

    @property
    def thinking(self) -> list[Part]:
        """List the model's thinking, which is part of the history."""
        return [part for part in self.parts if part.is_thinking]

    @property
    def kinds(self) -> dict[Kind, int]:
        """Return tokens by kind. It lists the kinds that are present, and any other is 0."""
        totals: dict[Kind, int] = {}
        for part in self.parts:
            totals[part.kind] = totals.get(part.kind, 0) + part.tokens
        return _Totals((kind, totals[kind]) for kind in Kind if kind in totals)

    @property
    def origins(self) -> dict[Origin, int]:
        """Return tokens by who wrote them, for the origins that are present."""
        totals = dict.fromkeys(Origin, 0)
        for part in self.parts:
            totals[part.origin] += part.tokens
        return _Totals((origin, tokens) for origin, tokens in totals.items() if tokens)


class _Totals(dict[_Label, int]):
    def __missing__(self, label: str) -> int:
        """A word that is misspelt must not pass a budget as 0."""
        if label not in set(type(next(iter(self), Kind.UNSEEN))):
            raise KeyError(label)
        return 0

    def __repr__(self) -> str:
        return repr({str(label): tokens for label, tokens in self.items()})


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """A section is the text of an instruction file from one heading to the next."""

    title: str
    level: int
    """The level is 1 to 6, or 0 for what comes before the first heading."""
    first_line: int
    last_line: int
    text: str
    tokens: int = 0


def part_id(id_: str, copy: int) -> str:
    """Return the id of the first, second or later part that one segment id has in a document."""
    return id_ if copy == 1 else f"{id_}#{copy}"


def segment_id(part: Part) -> str:
    return part.id.partition("#")[0]
