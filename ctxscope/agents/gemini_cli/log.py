"""A Gemini CLI session: a JSON Lines edit log, or the single JSON file of older clients."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from ctxscope.agents.gemini_cli import compaction, entries, settings, store
from ctxscope.agents.gemini_cli.entries import Entry
from ctxscope.agents.gemini_cli.history import Exchange, History
from ctxscope.agents.gemini_cli.labels import GeminiLabels
from ctxscope.agents.jsonl import JsonLines, whole_json
from ctxscope.agents.protocol import About
from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.segment import Form, Message, Step
from ctxscope.model.session import Progress, Subagent
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.turn import Activity, Turn, Usage
from ctxscope.model.vocabulary import Fidelity
from ctxscope.wire.values import Json, as_count, as_object, as_text, as_time
from ctxscope.workspace.projects import ProjectPaths
from ctxscope.workspace.tree import Tree

_NO_HEAD = Message(role="system", segments=())
_WORKSPACE = re.compile(r"^- \*\*Workspace Directories:\*\*\n  - (.+)", re.MULTILINE)


class GeminiLog:
    def __init__(self, path: Path, thread: str | None, progress: Progress) -> None:
        if thread is not None:
            raise CtxscopeError(f"{path} holds one session, so it has no {thread!r}")
        self._path = path
        self._progress = progress
        self._file, self._history = JsonLines(path), History()
        self._read_on()

    def refresh(self) -> bool:
        if not self._file.changed():
            return False
        if self._is_one_object or not self._file.only_grew():
            self._file, self._history = JsonLines(self._path), History()
        self._read_on()
        return True

    def _read_on(self) -> None:
        for _, record in self._file.scan(self._progress):
            self._history.add(record)
        whole = None if self._history.about else whole_json(self._path)
        self._is_one_object = whole is not None
        if whole:
            self._history = History()
            self._history.add(whole)
        self._exchanges = self._history.exchanges
        self.turns = [_turn(exchange) for exchange in self._exchanges]
        self._cwd = store.project_root(self._path) or self._workspace()
        self.paths = ProjectPaths(self._cwd)

    def _workspace(self) -> str | None:
        """A log that was moved still names its directory, in the first message."""
        first = self._exchanges[0].sent[:1] if self._exchanges else []
        named = _WORKSPACE.search(first[0].text) if first else None
        return well_formed(named[1]) if named else None

    @property
    def warnings(self) -> list[str]:
        said = [] if self._is_one_object else self._file.warnings
        if unknown := self._history.unknown:
            said.append(f"{self._path.name}: passed over records of an unknown type ({unknown:,})")
        return said

    def about(self) -> About:
        about = self._history.about
        return About(
            id=one_line(as_text(about.get("sessionId")) or self._path.stem),
            title=one_line(as_text(about.get("summary"))) or None,
            cwd=self._cwd,
            branch=None,
            started=as_time(about.get("startTime")),
            updated=as_time(about.get("lastUpdated")),
        )

    def subagents(self) -> list[Subagent]:
        return store.subagents(self._path, self.about().id)

    def step(self, turn: int) -> Step:
        exchange = self._exchanges[turn - 1]
        if exchange.parent and _only_grew(exchange.parent, exchange):
            added = exchange.entries[exchange.parent.length : exchange.length]
            return Step(head=_NO_HEAD, dropped=0, messages=self._messages(added))
        return Step(head=_NO_HEAD, dropped=None, messages=self._messages(exchange.sent))

    def request(self, turn: int) -> Json:
        return {"contents": entries.contents(self._exchanges[turn - 1].sent)}

    def fidelity(self, turn: int) -> Fidelity:
        return Fidelity.PARTIAL

    def activity(self, turn: int) -> Activity:
        exchange = self._exchanges[turn - 1]
        new = list(takewhile(lambda entry: entry.role != "model", reversed(exchange.sent)))
        asked = self._messages([entry for entry in new if not entry.answers_calls][:1])
        typed = [s.text for message in asked for s in message.segments if s.typed]
        reply = self._messages([exchange.reply._replace(results=())])
        made = [s.call for m in reply for s in m.segments if s.call and s.form is Form.CALL]
        action = ", ".join(f"{call.tool} {call.subject}".strip() for call in made)
        return Activity(
            prompt=typed[0] if typed else None,
            action=action or well_formed(exchange.reply.text.strip()),
        )

    def usage(self, turn: int) -> Sequence[Usage]:
        made = self.turns[turn - 1]
        if made.reported is None:
            return ()
        cached, output = made.cache_read or 0, made.output or 0
        uncached = made.reported - cached
        return [Usage(model=made.model, uncached=uncached, cache_read=cached, output=output)]

    def window(self, turn: int, model: str) -> Window:
        return settings.window(model)

    def threshold(self, turn: int, model: str, window: int) -> int | None:
        return self._settings.threshold(window)

    def aftermath(self, turn: int) -> Sequence[Message]:
        exchange = self._exchanges[turn - 1]
        later = exchange.entries[exchange.length + 1 :]
        return self._messages([exchange.reply, *takewhile(lambda e: e.answers_calls, later)])

    def outlook(self, turn: int, parts: Sequence[Part], aftermath: Sequence[Part]) -> Outlook:
        return compaction.outlook(parts, aftermath)

    def _messages(self, sent: Sequence[Entry]) -> tuple[Message, ...]:
        return entries.messages(sent, GeminiLabels(self.paths, self._cwd, self._history.calls))

    @cached_property
    def _settings(self) -> settings.Settings:
        is_usable = self._cwd and Path(self._cwd).is_absolute() and "\0" not in self._cwd
        directory = Path(str(self._cwd)) if is_usable else None
        return settings.Settings(Tree(directory or store.home()), directory)


def _only_grew(parent: Exchange, exchange: Exchange) -> bool:
    """Whether the parent's messages stand as they were, with nothing merged into the last."""
    if parent.entries is not exchange.entries or not 0 < parent.length < exchange.length:
        return False
    last, reply = parent.entries[parent.length - 1 : parent.length + 1]
    ends_with_input = bool(last.parts) and (last.role == "user" or bool(last.results))
    return ends_with_input and reply.role == "model" and bool(reply.parts)


def _turn(exchange: Exchange) -> Turn:
    """`input` includes `cached`. `output` leaves out `thoughts`, which are billed as output."""
    tokens = as_object(exchange.facts.get("tokens"))
    size = as_count(tokens.get("input")) or None
    output = as_count(tokens.get("output")) + as_count(tokens.get("thoughts"))
    return Turn(
        turn=exchange.number,
        parent=exchange.parent.number if exchange.parent else None,
        time=as_time(exchange.facts.get("timestamp")),
        model=one_line(as_text(exchange.facts.get("model"))) or "unknown",
        reported=size,
        cache_read=min(as_count(tokens.get("cached")), size) if size else None,
        cache_write=0 if size else None,
        output=output if size else None,
        compacted=exchange.compacted,
    )
