"""These types declare the JSON of the commands on a repository: `check`, `history` and `mcp`."""

from typing_extensions import TypedDict

from ctxscope.budgets.changes import Loading
from ctxscope.budgets.verdicts import LimitKind, Status
from ctxscope.config.keys import Measure
from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind
from ctxscope.model.servers import SizeSource


class FileChange(TypedDict):
    agent: str
    path: str
    loads: Loading
    before: int
    """The agent sent this many tokens of the file at the base. It is 0 if it sent none."""
    after: int
    loaded_before: Loading
    listing_before: int
    """A file that loads on demand added this many tokens to every request, as a skill does."""
    listing_after: int
    kind: Kind | None
    trigger: str | None
    moved: str | None
    """The same text loads in the same way under this other name, at the other revision."""
    edited_path: str
    """The change was made in this file, which is another if only an import was edited."""
    edited_line: int | None
    heading: str | None
    """The file grew most under this heading."""
    basis: Basis


class LimitChange(TypedDict):
    """The config now lets through something that the base's did not."""

    name: str
    """This is a budget's name, or `config` for a key at the top level."""
    key: str
    before: float | str | None
    after: float | str | None


class NewFault(TypedDict):
    agent: str
    rule: str
    path: str
    line: int | None
    message: str


class Method(TypedDict):
    agent: str
    model: str
    tokenizer: str
    basis: Basis


class Breach(TypedDict):
    key: LimitKind
    limit: float | None
    excess: float | None
    line: int | None
    """The config sets the limit on this line."""
    old: bool
    """This is true if the breach is no worse than at the base, so it only warns."""


class Contributor(TypedDict):
    name: str
    """This is a file or, for a log, a kind of part."""
    tokens: int
    basis: Basis


class Growth(TypedDict):
    path: str
    line: int | None
    heading: str | None
    """The file grew most under this heading."""
    tokens: int
    new: bool


_StartDirectory = TypedDict("_StartDirectory", {"from": str | None})


class Verdict(_StartDirectory):
    name: str
    status: Status
    actual: float | None
    limit: float | None
    path: str | None
    """This is the file that was measured or read, or else the start directory."""
    measure: Measure
    basis: Basis | None
    turn: int | None
    base: float | None
    """This is the same measure at `--base`. It is null for a new file."""
    remark: str | None
    breaches: list[Breach]
    largest: list[Contributor]
    grown: list[Growth]


class RuleFinding(TypedDict):
    message: str
    path: str | None
    line: int | None
    turn: int | None
    tokens: int


class RuleVerdict(TypedDict):
    rule: str
    status: Status
    remark: str | None
    findings: list[RuleFinding]


class Unmeasured(TypedDict):
    path: str
    line: int | None
    message: str
    new: bool


class Check(TypedDict):
    ok: bool
    config: str
    source: str
    base: str | None
    """This is the commit of the merge base."""
    methods: list[Method]
    budgets: list[Verdict]
    fail_on: list[RuleVerdict]
    unmeasured: list[Unmeasured]
    changes: list[FileChange]
    """These are since `--base`. The one that matters most comes first."""
    limit_changes: list[LimitChange]
    new_faults: list[NewFault]
    unaffected: bool
    """With `--base`, this is true if the change touched nothing that the check looks at."""


class FileSizes(TypedDict):
    path: str
    before: int
    after: int


class Revision(TypedDict):
    commit: str
    time: str
    agent: str
    startup: int
    changed: list[str]
    """These files changed in size. The largest change comes first."""
    delta: int
    files: list[FileSizes]
    basis: Basis


class History(TypedDict):
    revisions: list[Revision]
    """These are the commits that changed the start-up tokens, oldest first."""


class Server(TypedDict):
    agent: str
    name: str
    path: str
    """This file configures the server."""
    startup: int | None
    """The agent sends this many tokens for it in every request."""
    loaded: int | None
    """It sends this many once it has loaded every tool."""
    tools: int | None
    basis: Basis | None
    source: SizeSource | None
    problem: str | None


class Servers(TypedDict):
    servers: list[Server]
