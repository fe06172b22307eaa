"""A session with fixed figures, so that screens look the same with any tokenizer."""

import threading
from dataclasses import replace
from types import SimpleNamespace

from ctxscope.agents.base import SessionInfo
from ctxscope.model.basis import Basis
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.enums import Fidelity, Kind, Origin, WindowSource
from ctxscope.model.profile import AgentProfile
from ctxscope.model.session import Bill
from ctxscope.model.turn import Activity, Turn

RULES = "# Billing\nRun `make check` first.\n\n## Money\nRound half to even.\n"
COMPACTED_AT = 21


def part(name, kind=Kind.FILES, tokens=100, text=None, **fields):
    defaults = {
        "id": name,
        "label": name,
        "path": name if kind in {Kind.FILES, Kind.INSTRUCTIONS} else None,
        "role": "user",
        "origin": Origin.TOOL,
        "entered": 1,
        "start": 0,
        "basis": Basis.COUNTED,
    }
    text = f"The text of {name}." if text is None else text
    return Part(kind=kind, tokens=tokens, text=text, **defaults | fields)


def document(parts, **fields):
    placed, start = [], 0
    for part in parts:
        placed.append(replace(part, start=start))
        start += part.tokens
    defaults = {
        "agent": "some-agent",
        "model": "some-model",
        "source": "fake",
        "turn": 1,
        "turns": 1,
        "fidelity": Fidelity.VERIFIED,
        "tokenizer": "some-tokenizer",
        "basis": Basis.COUNTED,
        "window": 200_000,
        "window_source": WindowSource.AGENT,
        "threshold": 167_000,
        "reported": start,
        "counted": sum(part.tokens for part in parts if part.kind is not Kind.UNSEEN),
    }
    return Document(parts=tuple(placed), **defaults | fields)


def billing_parts(turn):
    """Each turn reads a module; every fifth has a new prompt; turn 21 follows a compaction."""
    parts = [
        part("Not in the log", Kind.UNSEEN, 900, "", basis=Basis.REPORTED),
        part("Read", Kind.TOOLS, 9000, '{"name": "Read"}', origin=Origin.AGENT),
        part("System prompt", Kind.SYSTEM, 3000, origin=Origin.AGENT),
        part("NOTES.md", Kind.INSTRUCTIONS, 2400, RULES, origin=Origin.REPO),
    ]
    first = COMPACTED_AT if turn >= COMPACTED_AT else 1
    if first > 1:
        parts.append(part("Summary", Kind.SUMMARY, 2500, entered=first))
    for n in range(first, turn + 1):
        if n % 5 == 1:
            kind = Kind.PROMPT if turn - n < 5 else Kind.HISTORY
            parts.append(part(f"Fix invoice {n}", kind, 40, entered=n, origin=Origin.USER))
        path = f"src/module_{n % 12}.py"
        code = "".join(f"{line:6}\ttotal_{n} += row[{line}]\n" for line in range(1, 61))
        parts.append(part(f"Reply {n}", Kind.HISTORY, 700, entered=n, origin=Origin.MODEL))
        parts.append(part(path, Kind.FILES, 3000 + n * 250, code, id=f"read {n}", entered=n))
    return parts


class FakeSession:
    agent = "request"
    is_repo_view = False
    profile = AgentProfile()

    def __init__(self, parts=billing_parts, length=30, title="Fix the invoices", **fields):
        self.ref, self.title, self.bill, self.warnings = "fake", title, Bill(), []
        self.length = self.logged = length
        self.asked, self.threads = [], set()
        self.gate = threading.Event()
        """Cleared to make `document` slow."""
        self.gate.set()
        self._parts, self._fields = parts, fields

    @property
    def turns(self):
        return [
            Turn(
                turn=n,
                parent=n - 1 or None,
                time=None,
                model="some-model",
                reported=sum(part.tokens for part in self._parts(n)),
                cache_read=1000,
                cache_write=200,
                output=50,
                cost=0.05,
                compacted=n == COMPACTED_AT,
            )
            for n in range(1, self.length + 1)
        ]

    @property
    def log(self):
        info = SessionInfo("fake")
        return SimpleNamespace(
            turns=self.turns, info=lambda: info, subagents=list, summary_requests=list
        )

    def number(self, turn):
        return turn if turn > 0 else self.length + 1 + turn

    def document(self, turn=-1):
        self.asked.append(turn)
        self.threads.add(threading.current_thread())
        self.gate.wait()
        return document(self._parts(turn), turn=turn, turns=self.length, **self._fields)

    def activity(self, turn):
        prompt = f"Fix invoice {turn}" if turn % 5 == 1 else None
        return Activity(prompt=prompt, text=f"Read src/module_{(turn + 1) % 12}.py")

    def sections(self, part, turn):
        first, second = RULES.split("\n\n")
        return [
            Section(title="Billing", level=1, first_line=1, last_line=3, text=first, tokens=1500),
            Section(title="Money", level=2, first_line=4, last_line=5, text=second, tokens=900),
        ]

    def branch(self, turn):
        return range(1, turn + 1)

    def has_own_tokenizer(self, turn):
        return True

    def segments(self, turn, *, only_typed=False):
        return iter(())

    def iter_deltas(self, turns):
        """It has no segments to follow, and so no directives."""
        return iter(())

    def refresh(self):
        self.threads.add(threading.current_thread())
        grew, self.length = self.logged != self.length, self.logged
        return grew
