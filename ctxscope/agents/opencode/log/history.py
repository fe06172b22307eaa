"""A history follows one generation's rows, and notes what each request held."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ctxscope.agents.opencode.entries import Entry, Input, Reply, View
from ctxscope.agents.opencode.log.tables import Row
from ctxscope.model.enums import Kind, Missing
from ctxscope.model.usage import Usage
from ctxscope.wire.json_values import Json, parse, too_deep


@dataclass(slots=True, kw_only=True, eq=False)
class Exchange:
    """An exchange is one request and its reply."""

    entries: list[Entry]
    """The requests between two compactions share this list."""
    length: int
    """The request held this many of the entries."""
    reply: Reply
    view: View
    time: int
    parent: "Exchange | None"
    compacted: bool
    prompt: str | None
    """The user typed this since the last request."""
    summaries: list[Usage]
    """These requests for a summary are billed with this one."""
    system: Sequence[Input] = ()
    missing: tuple[Missing, ...] = ()
    compacted_at: int = 0
    """The client compacted by itself after this reply, at this size."""

    @property
    def sent(self) -> list[Entry]:
        return [*self.system, *self.entries[: self.length]]

    @property
    def following(self) -> Iterator[Entry]:
        """Yield the entries after the request, up to the next reply."""
        for at in range(self.length, len(self.entries)):
            entry = self.entries[at]
            if isinstance(entry, Reply) and entry is not self.reply:
                return
            yield entry


@dataclass(slots=True)
class History:
    exchanges: list[Exchange] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """The next request would hold these."""
    system: Sequence[Input] = ()
    is_compacted: bool = False
    """No request has followed the last compaction."""
    missing: set[Missing] = field(default_factory=set)
    unknown: Counter[str] = field(default_factory=Counter)
    damaged: int = 0
    _prompt: str | None = None
    _all: list[Entry] = field(default_factory=list)
    _starts: dict[str, int] = field(default_factory=dict)
    _summaries: list[Usage] = field(default_factory=list)

    def data_of(self, row: Row) -> Json | None:
        try:
            data = parse(row.data)
        except ValueError:
            data = None
        if isinstance(data, dict) and not too_deep(data):
            return data
        self.damaged += 1
        self.missing.add(Missing.RECORDS)
        return None

    def pass_over(self, type_: str) -> None:
        self.unknown[type_] += 1
        self.missing.add(Missing.RECORDS)

    def start_row(self, id_: str) -> None:
        self._starts.setdefault(id_, len(self._all))

    def between(self, first: str, last: str) -> list[Entry]:
        """Return the entries from one row up to another, whatever was compacted meanwhile."""
        return self._all[self._starts.get(first, len(self._all)) : self._starts.get(last)]

    def add(self, entry: Entry) -> None:
        if isinstance(entry, Input) and entry.is_prompt:
            asked = (s.unwrapped or s.text for s in entry.segments if s.kind is Kind.PROMPT)
            self._prompt = "\n".join(asked).strip()
        if entry.blocks:
            self.entries.append(entry)
            self._all.append(entry)

    def add_request(self, reply: Reply, view: View, time: int) -> None:
        exchange = Exchange(
            entries=self.entries,
            length=len(self.entries),
            reply=reply,
            view=view,
            time=time,
            parent=self.exchanges[-1] if self.exchanges else None,
            compacted=self.is_compacted,
            prompt=self._prompt,
            summaries=[],
            system=self.system,
            missing=tuple(sorted(self.missing)),
        )
        self.exchanges.append(exchange)
        if reply.usage:  # A reply that was cut off has no bill for a summary to join.
            exchange.summaries, self._summaries = self._summaries, []
        self.skip_request()

    def skip_request(self) -> None:
        """Move past a request. One that a fork or an upgrade copied is no turn."""
        self.is_compacted = False
        self._prompt = None

    def bill_summary(self, usage: Usage | None) -> None:
        self._summaries += filter(None, [usage])

    def compact(self, kept: Iterable[Entry], size: int) -> None:
        """`size` is that of the context, or 0 if its size did not cause the compaction."""
        if self.exchanges and not self.is_compacted:
            self.exchanges[-1].compacted_at = size
        self.entries = list(kept)
        self.is_compacted = True
        self.missing.discard(Missing.PROVIDER_TEXT)

    @property
    def last_size(self) -> int:
        """Return the tokens of the last request and its reply."""
        usage = self.exchanges[-1].reply.usage if self.exchanges else None
        return usage.input + usage.output if usage else 0

    def finish(self) -> "History":
        """A summary that no request has followed was paid for all the same."""
        if last := next((each for each in reversed(self.exchanges) if each.reply.usage), None):
            last.summaries += self._summaries
        return self
