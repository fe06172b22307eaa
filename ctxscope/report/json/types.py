"""These types declare every JSON field. Scripts rely on them, so add fields but never drop one.

Only mypy and the schema generator import this module. After a change, run `make schemas`.
"""

from typing import NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12.

from ctxscope.agents.base import IntegrationKind
from ctxscope.analysis.advice.finding import Severity
from ctxscope.analysis.diff import ChangeKind
from ctxscope.analysis.dilution import DirectiveState
from ctxscope.analysis.dilution_index import Band
from ctxscope.analysis.history import Certainty
from ctxscope.analysis.prompts.states import PromptState
from ctxscope.analysis.trace.follow import EventKind
from ctxscope.model.basis import Basis
from ctxscope.model.compaction import Fate
from ctxscope.model.enums import Fidelity, Kind, Missing, Origin, WindowSource
from ctxscope.model.setup import LoadIssueKind
from ctxscope.report.json.cost_types import Cost
from ctxscope.report.json.repo_types import Check, FileChange, History, Servers


class Envelope(TypedDict):
    """Every output has these fields."""

    schema: int
    """This is 1. It would change only if a field were removed or changed its meaning."""
    warnings: list[str]


class Section(TypedDict):
    """A section runs from one heading of an instruction file to the next."""

    title: str
    level: int
    """This is 1 to 6, or 0 for the text before the first heading."""
    first_line: int
    last_line: int
    tokens: int


class Part(TypedDict):
    id: str
    """The id is unique in its document, and stays the same from turn to turn."""
    kind: Kind
    label: str
    path: str | None
    """A path inside the project is relative to its root."""
    role: str | None
    origin: Origin
    entered: int
    """The part has been in the document since this turn, without a break."""
    start: int
    """This many tokens come before the part."""
    tokens: int
    basis: Basis
    text: NotRequired[str]
    """`show --text` and `cat` add this."""
    sections: NotRequired[list[Section] | None]
    """`show --part` adds this. It is null unless the part is an instruction file."""


class OnDemand(TypedDict):
    """The agent would send this file later, when its trigger occurs."""

    kind: Kind
    path: str
    tokens: int
    basis: Basis
    trigger: str


class LoadIssue(TypedDict):
    """The agent would cut or skip something, or ctxscope cannot measure it."""

    cause: LoadIssueKind
    path: str
    line: int | None
    message: str


class RepoShare(TypedDict):
    startup: int
    """The repository's own files add this many tokens to every request."""
    worst_path: int
    """They add this many once the agent has read `worst_read`."""
    worst_read: str | None
    basis: Basis


class _DocumentFields(TypedDict):
    agent: str
    model: str
    source: str
    """This reference opens the session again."""
    turn: int
    fidelity: Fidelity
    basis: Basis
    """This is `counted` if the tokenizer is the model's own, and `estimated` for a stand-in."""
    window: int
    total: int
    """This is `reported` where the provider gave a figure, and the sum of the parts otherwise."""
    total_basis: Basis
    reported: int | None
    missing: list[Missing]
    """A `partial` source lacks these."""


class Document(_DocumentFields):
    """A document is everything that the model received on one turn."""

    turns: int
    tokenizer: str
    window_source: WindowSource
    threshold: int | None
    """The agent compacts at this size. It is null if the agent has no threshold."""
    counted: int
    """This is the sum of all parts except the unseen ones."""
    repo: RepoShare | None
    """`show` gives this for a repo view."""
    client_version: str | None
    """This version of the agent wrote the turn. A repo view follows this version."""
    thinking: int
    """This many of the tokens of `history` are the model's thinking."""
    kinds: dict[Kind, int]
    origins: dict[Origin, int]
    parts: list[Part]
    on_demand: list[OnDemand]
    """Only a repo view fills this."""
    notes: list[LoadIssue]
    """Only a repo view fills this."""


class DocumentSummary(_DocumentFields):
    size: int
    """This is the sum of the parts. Every share is a fraction of it."""


class AgentViews(TypedDict):
    agents: list[Document]


class Turn(TypedDict):
    """The token figures are the provider's own, and null where it reported none."""

    turn: int
    parent: int | None
    """This turn continues that one."""
    time: str | None
    model: str
    reported: int | None
    cache_read: int | None
    cache_write: int | None
    output: int | None
    cost: float | None
    """This is in US dollars at API prices, and null for a model with no known price."""
    compacted: bool
    """This is true for the first turn after a compaction."""
    counted: NotRequired[int]
    """`--count` adds this."""
    prompt: str | None
    action: str
    """This names the reply's tool calls, or quotes the reply if it made none."""


class Subagent(TypedDict):
    ref: str
    label: str
    turns: int
    peak: int | None
    cost: float | None
    """This includes the subagents that it started in turn."""


class Turns(TypedDict):
    agent: str
    source: str
    basis: Basis
    """This is the basis of `counted` with `--count`, and `reported` otherwise."""
    turns: list[Turn]
    total_cost: float | None
    """This covers every turn that has a price, and the subagents."""
    subagents: list[Subagent]


class Session(TypedDict):
    ref: str
    agent: str
    id: str
    title: str
    cwd: str | None
    branch: str | None
    started: str | None
    updated: str | None
    turns: int
    peak: int | None
    cost: float | None
    """This leaves out the subagents."""
    total_cost: float | None
    """This includes them."""


class Sessions(TypedDict):
    basis: Basis
    sessions: list[Session]


class CacheMiss(TypedDict):
    tokens: int
    """The parent turn cached this many tokens that this turn did not read from the cache."""
    cause: str
    cost: float | None
    """The miss cost this many dollars more than reading those tokens would have."""


class Change(TypedDict):
    change: ChangeKind
    kind: Kind
    label: str
    path: str | None
    delta: int
    basis: Basis
    patch: str | None
    """This holds unified hunks, for a part whose text changed."""


class Diff(TypedDict):
    a: DocumentSummary
    b: DocumentSummary
    basis: Basis
    """This is `estimated` if any part of either document is, and `counted` otherwise."""
    delta: int
    """This is the difference in `size`. The deltas of the changes add up to it."""
    shared_prefix: int
    """Both documents begin with this many tokens."""
    kinds: dict[Kind, int]
    """This holds the net change of each kind that changed."""
    unchanged: int
    """This many parts did not change."""
    shrank: bool
    """This is true if `b` continues `a` and is smaller, though no compaction is logged."""
    cache_miss: CacheMiss | None
    changes: list[Change]
    files: list[FileChange] | None
    """With `--base`, these instruction files changed for any agent, as `check` lists them."""


class Directive(TypedDict):
    """A directive is a sentence that sets a standing rule. Reports call it a rule."""

    text: str
    certainty: Certainty
    kind: Kind | None
    """This is null for a pinned sentence that was never in the document."""
    path: str | None
    line: int | None
    turn: int | None
    """It first entered on this turn."""
    typed: bool
    pinned: bool


class DirectiveAtRisk(Directive):
    returns_on: str | None
    """The agent sends it again when it touches one of these paths."""
    remedy: str


class LostDirective(Directive):
    nearest: str | None
    """This is the most similar sentence in the summary."""


class Prompt(TypedDict):
    """The user typed this message."""

    turn: int
    text: str
    command: str | None
    """The text is the arguments of this slash command."""
    state: PromptState
    left_at: int | None
    """The message itself left on this turn or, if it is gone, the last of its words did."""
    tokens_since: int | None
    """This many tokens follow the message, or its quotation."""


class Prompts(DocumentSummary):
    prompts: list[Prompt]
    """The oldest comes first."""


class DroppedPrompt(Prompt):
    nearest: str | None
    """This is the most similar sentence in the summary."""


class DroppedFile(TypedDict):
    path: str
    tokens: int


class PastCompaction(TypedDict):
    turn: int
    """This is the first turn after the compaction."""
    before: int | None
    after: int
    left: dict[Kind, int]
    """The compaction dropped this many tokens of each kind."""
    lost: list[LostDirective]
    dropped_prompts: list[DroppedPrompt]
    """These other messages were no longer there whole. The likeliest to matter is first."""
    dropped_files: list[DroppedFile]
    """The agent did not send these again. The largest is first."""


class PartFate(TypedDict):
    id: str
    kind: Kind
    label: str
    path: str | None
    tokens: int
    fate: Fate
    why: str


class PaybackRequests(TypedDict):
    """A compaction pays back after this many requests. Null is never."""

    low: int | None
    likely: int | None
    high: int | None


class Payback(TypedDict):
    """These are dollars at API prices, for reading the context. New text and output come on top."""

    next_request: float
    next_request_cold: float
    """The next request costs this if the cache has expired."""
    cache_seconds: int
    """The provider keeps the cache for this long at most."""
    cache_expired: bool
    compaction: float
    """A compaction would cost this once."""
    request_after: float
    requests: PaybackRequests
    basis: Basis


class Compaction(DocumentSummary):
    threshold: int | None
    headroom: int | None
    """This many tokens are left before the threshold."""
    turns_left: int | None
    """This is an estimate, from the mean growth of recent turns."""
    expected: int
    """This estimates the size after a compaction, including `summary`."""
    expected_range: tuple[int, int]
    """This range holds that estimate, and the size after each past compaction."""
    summary: int
    """This estimates the size of the summary."""
    old_results: int
    """This many tokens of tool results would not be kept."""
    clears_results: bool
    """This is true if the agent clears old tool results before it summarises."""
    payback: Payback | None
    """This is null if the turn has no price, or if a compaction would drop nothing."""
    fates: dict[Fate, int]
    parts: list[PartFate]
    at_risk: list[DirectiveAtRisk]
    only_in_summary: list[Prompt]
    """What is left of these messages stands only in a summary that the next one replaces."""
    past: list[PastCompaction]


class Loss(TypedDict):
    turn: int
    cause: str
    nearest: str | None


class DirectiveStatus(Directive):
    """The measurements describe the last copy, and are null if there is none."""

    state: DirectiveState
    loss: Loss | None
    copies: int
    share: float | None
    depth: float | None
    """This runs from 0 at the start of the document to 1 at its end."""
    tokens_since: int | None
    turns_since: int | None
    middle: bool | None
    """This is true for a depth from 0.2 to 0.8."""
    index: float | None
    """The index is a prior from published curves. It is not a probability."""
    band: Band | None


class Dilution(DocumentSummary):
    directives: list[DirectiveStatus]


class TracePoint(TypedDict):
    """The measurements describe the last copy on this turn, and are null if there is none."""

    turn: int
    size: int
    copies: int
    kind: Kind | None
    share: float | None
    depth: float | None
    tokens_since: int | None
    lines: list[tuple[int, int]]
    """For a file that was read, the document holds these ranges of its lines."""


class TraceEvent(TypedDict):
    turn: int
    event: EventKind
    cause: str


class Mention(TypedDict):
    text: str
    turn: int
    origin: Origin
    label: str


class Trace(Dilution):
    """With a TEXT, `directives` is empty. Without one, only `directives` is filled."""

    text: str | None
    path: str | None
    """This is the file that TEXT names, if it names one."""
    verdict: str | None
    absence: str | None
    """This says why a text that the repository holds was never sent."""
    nearest: list[str]
    """If nothing matches, these are the most similar sentences."""
    turns: list[TracePoint]
    events: list[TraceEvent]
    later: list[Mention]
    """These later sentences share the key words of TEXT."""


class Finding(TypedDict):
    rule: str
    severity: Severity
    message: str
    path: str | None
    line: int | None
    source: str | None
    """A finding about the bill names the session of its turn here."""
    turn: int | None
    tokens: int
    """This many tokens are at stake in one request."""
    fix: str
    turns: int
    """This many requests carried those tokens."""
    cost: float | None
    basis: Basis
    cut_rules: list[str]
    """These rules lie past a cut, so they never reach the model."""


class NotRun(TypedDict):
    rule: str
    why: str


class PeriodAdvice(TypedDict):
    basis: Basis
    total: float
    """The turns that the rules read cost this much. Findings overlap, so never add their costs."""
    findings: list[Finding]
    """The dearest warnings come first, and the notes last."""
    ignored: int
    """The config leaves out this many more findings."""
    not_run: list[NotRun]


class Advice(PeriodAdvice):
    agent: str
    model: str
    source: str
    turn: int


class Handoff(TypedDict):
    source: str
    text: str
    tokens: int
    basis: Basis
    left_out: dict[str, int]
    """This many items of each sort did not fit."""


class TemplateMark(TypedDict):
    text: str
    start: int
    typed: bool | None
    """This is true if a message holds the mark, and null if that cannot be told."""


class TemplatedPrompt(TypedDict):
    source: str
    turn: int
    tokenizer: str
    tokens: int
    basis: Basis
    text: str
    marks: list[TemplateMark]
    typed_marks: int | None
    left_out: dict[str, int]
    """The template did not write this many items of each sort."""
    changes: list[str]
    """ctxscope made these changes so that the template would accept the document."""


class FileCount(TypedDict):
    path: str
    tokens: int
    pieces: NotRequired[list[str]]
    """`--split` adds this."""


class Tokens(TypedDict):
    tokenizer: str
    basis: Basis
    total: int
    files: list[FileCount]
    notes: list[str]


class CompactionCheck(TypedDict):
    predicted: int | None
    actual: int
    """The agent compacted by itself at this size."""


class Integration(TypedDict):
    kind: IntegrationKind
    set_up: bool
    fault: str | None
    """This says why it cannot work."""


class AgentHealth(TypedDict):
    """All figures but `sessions` describe the agent's most recent logs."""

    agent: str
    sessions: int
    versions: list[str]
    newest_tested: str | None
    logs_read: int
    logs_unreadable: int
    fidelity: dict[Fidelity, int]
    """This counts a sample of each log's turns."""
    unknown_records: dict[str, int]
    unpriced_models: list[str]
    compactions: list[CompactionCheck]
    integrations: list[Integration]
    hook_runs: int
    hook_failures: int
    problems: list[str]


class Doctor(TypedDict):
    version: str
    python: str
    system: str
    agents: list[AgentHealth]


OUTPUTS = {
    "show": Document,
    "show-all-agents": AgentViews,
    "turns": Turns,
    "sessions": Sessions,
    "diff": Diff,
    "prompts": Prompts,
    "compaction": Compaction,
    "dilution": Dilution,
    "trace": Trace,
    "advise": Advice,
    "advise-period": PeriodAdvice,
    "cost": Cost,
    "check": Check,
    "history": History,
    "mcp": Servers,
    "handoff": Handoff,
    "cat": Document,
    "cat-template": TemplatedPrompt,
    "tokens": Tokens,
    "doctor": Doctor,
}
"""The schema defines each output under its name here."""
