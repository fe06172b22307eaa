"""Results as the JSON fields that scripts rely on. Add fields; never rename or drop one."""

from collections.abc import Sequence
from datetime import datetime

from ctxscope.analysis.timeline import Row
from ctxscope.model.document import Document, Part, Section
from ctxscope.model.session import Session, SessionSummary
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis

Fields = dict[str, object]

_COST_DIGITS = 8
_ACTIVITY_LENGTH = 500


def pick(value: object, names: str) -> Fields:
    """The named attributes of a value."""
    return {name: getattr(value, name) for name in names.split()}


def document(value: Document, with_text: bool) -> Fields:
    return {
        **pick(value, "agent model source turn turns fidelity tokenizer basis"),
        **pick(value, "window window_source threshold total reported counted kinds origins"),
        "parts": [part(each, with_text) for each in value.parts],
        "on_demand": [pick(each, "kind path tokens basis trigger") for each in value.on_demand],
        "notes": [pick(each, "cause path line message") for each in value.notes],
    }


def part(value: Part, with_text: bool) -> Fields:
    names = "id kind label path role origin entered start tokens basis"
    return pick(value, f"{names} text" if with_text else names)


def opened_part(value: Part, sections: Sequence[Section] | None, with_text: bool) -> Fields:
    names = "title level first_line last_line tokens"
    listed = None if sections is None else [pick(each, names) for each in sections]
    return {**part(value, with_text), "sections": listed}


def turns(session: Session, rows: Sequence[Row], basis: Basis | None) -> Fields:
    return {
        "agent": session.agent,
        "source": session.ref,
        "basis": basis or Basis.REPORTED,
        "turns": [_turn(row) for row in rows],
        "subagents": [pick(each, "ref label") for each in session.subagents],
    }


def sessions(summaries: Sequence[SessionSummary]) -> Fields:
    listed = [
        {
            **pick(each, "ref agent id title cwd branch"),
            "started": _time(each.started),
            "updated": _time(each.updated),
            **pick(each, "turns peak"),
            "cost": dollars(each.cost),
        }
        for each in summaries
    ]
    return {"basis": Basis.REPORTED, "sessions": listed}


def dollars(cost: float | None) -> float | None:
    return None if cost is None else round(cost, _COST_DIGITS)


def _turn(row: Row) -> Fields:
    prompt = row.activity.prompt
    return {
        **pick(row.turn, "turn parent"),
        "time": _time(row.turn.time),
        **pick(row.turn, "model reported cache_read cache_write output"),
        "cost": dollars(row.turn.cost),
        "compacted": row.turn.compacted,
        **({} if row.counted is None else {"counted": row.counted}),
        "prompt": prompt and one_line(prompt, _ACTIVITY_LENGTH),
        "action": one_line(row.activity.action, _ACTIVITY_LENGTH),
    }


def _time(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None
