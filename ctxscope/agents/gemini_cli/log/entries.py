"""This module reads a log's messages, and makes the `contents` that the client sends."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ctxscope.model.segment import Message
from ctxscope.wire import gemini
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text

SUMMARY_KEY = "summary:"
_ROLES = {"user": "user", "gemini": "model"}


class LoggedMessage(NamedTuple):
    """This is one logged message, as it is sent."""

    key: str
    role: str
    parts: list[Json]
    results: Sequence[Json] = ()
    """These results were logged with a reply's calls. Older logs have no other copy."""

    @property
    def answers_calls(self) -> bool:
        return any("functionResponse" in part for part in self.parts)

    @property
    def calls(self) -> dict[str, Json]:
        made = (as_object(part.get("functionCall")) for part in self.parts)
        return {as_text(call.get("id")): call for call in made if call}

    @property
    def text(self) -> str:
        return "".join(as_text(part.get("text")) for part in self.parts)


def logged_message(record: Json, key: str) -> LoggedMessage:
    """Notices for the user, such as errors, have no parts: they are not sent."""
    role = _ROLES.get(as_text(record.get("type")), "")
    parts = gemini.parts_of(record.get("content")) if role else []
    calls = as_objects(record.get("toolCalls")) if role == "model" else []
    if not any("functionCall" in part for part in parts):
        parts += (
            {"functionCall": {name: call[name] for name in ("id", "name", "args") if name in call}}
            for call in calls
        )
    results = [part for call in calls for part in _results_of(call)]
    return LoggedMessage(key, role, _as_sent(parts), _as_sent(results))


def contents(entries: Sequence[LoggedMessage]) -> list[Json]:
    return [
        {"role": role, "parts": [part for entry in run for part in entry.parts]}
        for role, run in _runs(entries)
    ]


def messages(entries: Sequence[LoggedMessage], labels: gemini.Labels) -> tuple[Message, ...]:
    made = []
    for role, run in _runs(entries):
        pieces = [gemini.message({"role": role, "parts": e.parts}, e.key, labels) for e in run]
        segments = tuple(segment for piece in pieces for segment in piece.segments)
        made.append(Message(role=pieces[0].role, segments=segments))
    return tuple(made)


def _runs(entries: Sequence[LoggedMessage]) -> Iterator[tuple[str, Iterator[LoggedMessage]]]:
    """Neighbours of one role are sent as one message."""
    return groupby(_with_results([e for e in entries if e.parts]), lambda entry: entry.role)


def _with_results(entries: Sequence[LoggedMessage]) -> Iterator[LoggedMessage]:
    for at, entry in enumerate(entries, 1):
        yield entry
        if entry.results and not (at < len(entries) and entries[at].answers_calls):
            yield LoggedMessage(f"{entry.key}:results", "user", list(entry.results))


def _results_of(call: Json) -> list[Json]:
    """When it rewrites its history, the client gives each call the results of its whole batch."""
    return [
        part
        for part in gemini.parts_of(call.get("result"))
        if as_object(part.get("functionResponse")).get("id") in (None, call.get("id"))
    ]


def _as_sent(parts: list[Json]) -> list[Json]:
    sent = (part for part in parts if not part.get("thought") and part != {"text": ""})
    return [{name: _unprefixed(value) for name, value in part.items()} for part in sent]


def _unprefixed(value: object) -> object:
    """The log puts the tool's name before each call id."""
    if not isinstance(value, dict) or not isinstance(value.get("id"), str):
        return value
    return value | {"id": value["id"].removeprefix(f"{as_text(value.get('name'))}__")}
