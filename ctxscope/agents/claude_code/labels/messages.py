"""This module labels a wire message by finding the log's records in it.

A record's text is matched where it stands; nothing is found by searching inside a file or a
prompt, so one that merely quotes the client's tags stays what it is.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ctxscope.agents.claude_code.labels import attachments, prompts, tool_calls
from ctxscope.agents.claude_code.log import attachment_text, cleared_results
from ctxscope.agents.claude_code.log.compose_messages import content_of
from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.segment import Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.anthropic import blocks
from ctxscope.wire.json_values import Json, as_object, as_text
from ctxscope.workspace.paths import ProjectPaths

_BLANK = re.compile(r"\s*")
_FIRST_WORDS = re.compile(rf"(?:{attachment_text.OPEN}\s*)?([^\n]{{0,64}})")
_ENDS_LINE = re.compile(r"[^\S\n]*(?:\n|\Z)")


@dataclass(slots=True)
class _Piece:
    """Some record put this text into the request."""

    spellings: tuple[str, ...]
    split: Callable[[str], list[Segment]]
    whole_block: bool = False
    used: bool = False


class RecordLabels:
    """This implements the wire format's `Labels` for the messages that some records led to."""

    def __init__(self, records: list[Json], paths: ProjectPaths) -> None:
        self._paths = paths
        self._texts: dict[str, list[_Piece]] = {}
        self._calls: dict[str, ToolCall] = {}
        self._results: dict[str, list[str]] = {}
        self._plans: dict[str, str] = {}
        self._command: str | None = None
        for record in records:
            if record.get("type") == "attachment":
                self._add_attachment(record)
            elif record.get("type") != "assistant" and record.get("subtype") != "compact_boundary":
                self._add_user_record(record)
            else:
                for block in content_of(record):
                    if block.get("type") == "tool_use":
                        plan = as_text(as_object(block.get("input")).get("plan"))
                        self._plans[self.call(block).id] = well_formed(plan)

    def call(self, block: Json) -> ToolCall:
        id_ = one_line(as_text(block.get("tool_use_id") or block.get("id")))
        if id_ not in self._calls:
            self._calls[id_] = tool_calls.describe_call(
                {"name": "Tool", **block, "id": id_}, self._paths
            )
        return self._calls[id_]

    def text(self, text: str, role: str) -> list[Segment]:
        segments: list[Segment] = []
        position = 0
        while position < len(text):
            piece, start, end = self._match_at(text, position) or self._search(text, position)
            if start > position:
                segments.append(_unlogged(text[position:start]))
            if piece:
                piece.used = True
                segments += piece.split(text[start:end])
            position = end
        return segments

    def result(self, text: str, own: Segment) -> list[Segment]:
        if text.startswith(cleared_results.STUB):
            own = own._replace(kind=Kind.TOOL_OUTPUT, label=f"Cleared: {own.label}", path=None)
        assert own.call
        logged = self._results.get(own.call.id, [])
        end = _own_length(text, logged.pop(0)) if logged else len(text)
        if own.call.action is Action.READ:
            end = _end_of_file(text, end)
        lines = tool_calls.line_range(text[:end]) if own.kind is Kind.FILES else None
        call = own.call._replace(lines=lines) if lines else own.call
        own = prompts.with_users_answer(
            own._replace(text=text[:end], call=call), self._plans.get(call.id, "")
        )
        return [own, *self.text(text[end:], "user")]

    def _add_attachment(self, record: Json) -> None:
        split = partial(attachments.split, record, paths=self._paths)
        for text in map(well_formed, attachment_text.texts(record)):
            self._add(_Piece((text.strip(), attachment_text.unwrapped(text).strip()), split))

    def _add_user_record(self, record: Json) -> None:
        source = self._calls.get(as_text(record.get("sourceToolUseID")))
        invoked = source.subject if source and source.tool == "Skill" else self._command
        self._command = None
        for block in content_of(record):
            if block.get("type") == "tool_result":
                inner = (b for b in blocks(block.get("content")) if b.get("type") == "text")
                texts = [well_formed(as_text(piece.get("text"))) for piece in inner]
                self._results[self.call(block).id] = texts or [""]
            elif text := well_formed(as_text(block.get("text"))).strip():
                self._command = prompts.command_name(text)
                self._add(_Piece((text,), partial(self._user_text, record, invoked), True))

    def _user_text(self, record: Json, invoked: str | None, text: str) -> list[Segment]:
        return [prompts.label(record, text, invoked, self._paths)]

    def _add(self, piece: _Piece) -> None:
        self._texts.setdefault(_key(piece.spellings[0], 0), []).append(piece)

    def _match_at(self, text: str, position: int) -> tuple[_Piece | None, int, int] | None:
        start = _after_blanks(text, position)
        waiting = self._texts.get(_key(text, start), [])
        while waiting and waiting[0].used:
            del waiting[0]
        for piece in waiting:
            for spelling in () if piece.used else filter(None, piece.spellings):
                if text.startswith(spelling, start) and _ENDS_LINE.match(
                    text, start + len(spelling)
                ):
                    end = _after_blanks(text, start + len(spelling))
                    if end == len(text) or not piece.whole_block:
                        return piece, position, end
        return None

    def _search(self, text: str, position: int) -> tuple[_Piece | None, int, int]:
        """Find the next record's text, after wording that the client added and did not log."""
        for start in _line_starts(text, position):
            for piece in self._texts.get(_key(text, start), ()):
                spelling = next((s for s in piece.spellings if text.startswith(s, start)), "")
                if spelling and not piece.used and _ENDS_LINE.match(text, start + len(spelling)):
                    return piece, start, _after_blanks(text, start + len(spelling))
        return None, len(text), len(text)


def _own_length(text: str, logged: str) -> int:
    """Measure the tool's own part of a result. The client trims it before it adds notices."""
    if text == logged:
        return len(text)
    return next((len(own) for own in (logged.strip(), logged) if text.startswith(own)), len(text))


def _key(text: str, start: int) -> str:
    words = _FIRST_WORDS.match(text, start)
    return words[1].strip() if words else ""


def _after_blanks(text: str, position: int) -> int:
    blanks = _BLANK.match(text, position)
    return blanks.end() if blanks else position


def _line_starts(text: str, position: int) -> Iterator[int]:
    while position := text.find("\n", position) + 1:
        yield position


def _end_of_file(text: str, end: int) -> int:
    """Every line of the file is numbered, so a tag that starts a line is the client's notice."""
    if text.startswith(attachment_text.OPEN, 0, end):
        return 0
    notice = text.find(f"\n{attachment_text.OPEN}", 0, end)
    return end if notice < 0 else notice - text.endswith("\n", 0, notice)


def _unlogged(text: str) -> Segment:
    start = one_line(text.strip().removeprefix(attachment_text.OPEN), 60)
    return Segment(
        id=f"notice:{start}",
        kind=Kind.REMINDERS,
        label=start or "Blank space",
        origin=Origin.AGENT,
        text=text,
    )
