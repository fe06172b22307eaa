"""These functions turn each command's result into its JSON. mypy checks them against `types`."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from ctxscope.model.basis import Basis
from ctxscope.model.compaction import Fate
from ctxscope.model.text import one_line

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from datetime import datetime

    from ctxscope.analysis.advice.finding import Advice
    from ctxscope.analysis.compaction import Forecast
    from ctxscope.analysis.cost.payback import Payback
    from ctxscope.analysis.diff import Diff
    from ctxscope.analysis.dilution import Dilution, DirectiveStatus
    from ctxscope.analysis.history import Directive, PastCompaction
    from ctxscope.analysis.prompts.states import PromptStatus
    from ctxscope.analysis.trace.follow import Trace, TracePoint
    from ctxscope.analysis.turns import TurnSummary
    from ctxscope.assembly.chat_template import TemplatedPrompt
    from ctxscope.assembly.doctor import AgentHealth
    from ctxscope.budgets.project import RepoShare
    from ctxscope.model.document import Document, Part, Section
    from ctxscope.model.session import Session, SessionSummary
    from ctxscope.report.commands.handoff import HandoffNote
    from ctxscope.report.json import types
    from ctxscope.report.json.repo_types import FileChange
    from ctxscope.tokens.count_files import FileCounts
    from ctxscope.wire.chat_template.render import Mark

SCHEMA_VERSION = 1
_COST_DIGITS = 8
_LONGEST_ACTIVITY = 500


def with_envelope(fields: Mapping[str, object], warnings: Sequence[str]) -> dict[str, object]:
    return {"schema": SCHEMA_VERSION, **fields, "warnings": list(warnings)}


def show(
    document: Document, share: RepoShare | None = None, *, with_text: bool = False
) -> types.Document:
    return {
        "agent": document.agent,
        "model": document.model,
        "source": document.source,
        "turn": document.turn,
        "turns": document.turns,
        "fidelity": document.fidelity,
        "tokenizer": document.tokenizer,
        "basis": document.basis,
        "window": document.window,
        "window_source": document.window_source,
        "threshold": document.threshold,
        "total": document.total,
        "total_basis": document.total_basis,
        "missing": list(document.missing),
        "reported": document.reported,
        "counted": document.counted,
        "kinds": document.kinds,
        "origins": document.origins,
        "repo": {
            "startup": share.startup,
            "worst_path": share.worst_path,
            "worst_read": share.worst_read,
            "basis": share.basis,
        }
        if share
        else None,
        "client_version": document.client_version,
        "thinking": sum(part.tokens for part in document.thinking),
        "parts": [_part(part, with_text) for part in document.parts],
        "on_demand": [
            {
                "kind": file.kind,
                "path": file.path,
                "tokens": file.tokens,
                "basis": file.basis,
                "trigger": file.trigger,
            }
            for file in document.on_demand
        ],
        "notes": [
            {"cause": issue.cause, "path": issue.path, "line": issue.line, "message": issue.message}
            for issue in document.notes
        ],
    }


def show_parts(
    document: Document,
    parts: Sequence[Part],
    sections: Mapping[str, Sequence[Section]],
    *,
    with_text: bool,
) -> types.Document:
    chosen: list[types.Part] = [
        {**_part(part, with_text), "sections": _sections(sections.get(part.id))} for part in parts
    ]
    return {**show(document), "parts": chosen}


def show_all_agents(documents: Sequence[Document], *, with_text: bool) -> types.AgentViews:
    return {"agents": [show(document, with_text=with_text) for document in documents]}


def _part(part: Part, with_text: bool) -> types.Part:
    fields: types.Part = {
        "id": part.id,
        "kind": part.kind,
        "label": part.label,
        "path": part.path,
        "role": part.role,
        "origin": part.origin,
        "entered": part.entered,
        "start": part.start,
        "tokens": part.tokens,
        "basis": part.basis,
    }
    if with_text:
        fields["text"] = part.text
    return fields


def _sections(sections: Sequence[Section] | None) -> list[types.Section] | None:
    if sections is None:
        return None
    return [
        {
            "title": section.title,
            "level": section.level,
            "first_line": section.first_line,
            "last_line": section.last_line,
            "tokens": section.tokens,
        }
        for section in sections
    ]


def _document_summary(document: Document) -> types.DocumentSummary:
    return {
        "agent": document.agent,
        "model": document.model,
        "source": document.source,
        "turn": document.turn,
        "total": document.total,
        "total_basis": document.total_basis,
        "missing": list(document.missing),
        "reported": document.reported,
        "size": document.size,
        "window": document.window,
        "fidelity": document.fidelity,
        "basis": document.basis,
    }


def turns(session: Session, rows: Sequence[TurnSummary], count_basis: Basis | None) -> types.Turns:
    return {
        "agent": session.agent,
        "source": session.ref,
        "basis": count_basis or Basis.REPORTED,
        "turns": [_turn(row) for row in rows],
        "total_cost": dollars(session.bill.total),
        "subagents": [
            {
                "ref": child.ref,
                "label": child.label,
                "turns": child.turns,
                "peak": child.peak,
                "cost": dollars(child.cost),
            }
            for child in session.bill.subagents
        ],
    }


def _turn(row: TurnSummary) -> types.Turn:
    turn, prompt = row.turn, row.activity.prompt
    fields: types.Turn = {
        "turn": turn.turn,
        "parent": turn.parent,
        "time": _time(turn.time),
        "model": turn.model,
        "reported": turn.reported,
        "cache_read": turn.cache_read,
        "cache_write": turn.cache_write,
        "output": turn.output,
        "cost": dollars(turn.cost),
        "compacted": turn.compacted,
        "prompt": prompt and one_line(prompt, _LONGEST_ACTIVITY),
        "action": one_line(row.activity.action, _LONGEST_ACTIVITY),
    }
    if row.counted is not None:
        fields["counted"] = row.counted
    return fields


def sessions(summaries: Sequence[SessionSummary]) -> types.Sessions:
    return {
        "basis": Basis.REPORTED,
        "sessions": [
            {
                "ref": summary.ref,
                "agent": summary.agent,
                "id": summary.id,
                "title": summary.title,
                "cwd": summary.cwd,
                "branch": summary.git_branch,
                "started": _time(summary.started),
                "updated": _time(summary.updated),
                "turns": summary.turns,
                "peak": summary.peak,
                "cost": dollars(summary.own_cost),
                "total_cost": dollars(summary.cost),
            }
            for summary in summaries
        ],
    }


def diff(result: Diff, files: list[FileChange] | None = None) -> types.Diff:
    miss = result.cache_miss
    return {
        "a": _document_summary(result.a),
        "b": _document_summary(result.b),
        "basis": result.parts_basis,
        "delta": result.delta,
        "shared_prefix": result.shared_prefix,
        "kinds": result.kinds,
        "unchanged": result.unchanged,
        "shrank": result.shrank,
        "files": files,
        "cache_miss": (
            {"tokens": miss.tokens, "cause": miss.cause, "cost": dollars(miss.cost)}
            if miss
            else None
        ),
        "changes": [
            {
                "change": change.change,
                "kind": change.kind,
                "label": change.label,
                "path": change.path,
                "delta": change.delta,
                "basis": change.basis,
                "patch": change.patch,
            }
            for change in result.changes
        ],
    }


def prompts(document: Document, statuses: Sequence[PromptStatus]) -> types.Prompts:
    return {**_document_summary(document), "prompts": list(map(_prompt, statuses))}


def _prompt(status: PromptStatus) -> types.Prompt:
    return {
        "turn": status.prompt.turn,
        "text": status.prompt.text,
        "command": status.prompt.segment.command,
        "state": status.state,
        "left_at": status.left_at,
        "tokens_since": status.tokens_since,
    }


def compaction(forecast: Forecast) -> types.Compaction:
    return {
        **_document_summary(forecast.document),
        "threshold": forecast.document.threshold,
        "headroom": forecast.headroom,
        "turns_left": forecast.turns_left,
        "expected": forecast.expected,
        "expected_range": forecast.expected_range,
        "summary": forecast.summary,
        "old_results": forecast.old_results,
        "clears_results": forecast.clears_results,
        "payback": _payback(forecast.payback) if forecast.payback else None,
        "fates": {fate: forecast.tokens(fate) for fate in Fate},
        "parts": [
            {
                "id": part_fate.part.id,
                "kind": part_fate.part.kind,
                "label": part_fate.part.label,
                "path": part_fate.part.path,
                "tokens": part_fate.part.tokens,
                "fate": part_fate.fate,
                "why": part_fate.why,
            }
            for part_fate in forecast.part_fates
        ],
        "at_risk": [
            {**_directive(risk.directive), "returns_on": risk.returns_on, "remedy": risk.remedy}
            for risk in forecast.at_risk
        ],
        "only_in_summary": list(map(_prompt, forecast.only_in_summary)),
        "past": [_past_compaction(past) for past in forecast.past],
    }


def _payback(payback: Payback) -> types.Payback:
    fewest, likely, most = payback.requests
    return {
        "next_request": dollars(payback.cache.warm_cost),
        "next_request_cold": dollars(payback.cache.cold_cost),
        "cache_seconds": round(payback.cache.rates.cache_seconds),
        "cache_expired": payback.is_expired,
        "compaction": dollars(payback.compaction_cost),
        "request_after": dollars(payback.cost_after),
        "requests": {"low": fewest, "likely": likely, "high": most},
        "basis": Basis.ESTIMATED,
    }


def _past_compaction(past: PastCompaction) -> types.PastCompaction:
    return {
        "turn": past.turn,
        "before": past.before,
        "after": past.after,
        "left": past.dropped,
        "lost": [{**_directive(loss.directive), "nearest": loss.nearest} for loss in past.lost],
        "dropped_prompts": [{**_prompt(s), "nearest": s.nearest} for s in past.dropped_prompts],
        "dropped_files": [
            {"path": p, "tokens": tokens} for p, tokens in past.dropped_files.items()
        ],
    }


def _directive(directive: Directive) -> types.Directive:
    return {
        "text": directive.text,
        "certainty": directive.certainty,
        "kind": directive.kind,
        "path": directive.path,
        "line": directive.line,
        "turn": directive.turn,
        "typed": directive.typed,
        "pinned": directive.pinned,
    }


def dilution(result: Dilution) -> types.Dilution:
    return {
        **_document_summary(result.document),
        "directives": [_directive_status(status) for status in result.statuses],
    }


def _directive_status(status: DirectiveStatus) -> types.DirectiveStatus:
    loss, presence = status.loss, status.presence
    return {
        **_directive(status.directive),
        "state": status.state,
        "loss": (
            {"turn": loss.turn, "cause": str(loss.cause), "nearest": loss.nearest} if loss else None
        ),
        "copies": presence.copies if presence else 0,
        "share": presence.share if presence else None,
        "depth": presence.last.depth if presence else None,
        "tokens_since": presence.last.since if presence else None,
        "turns_since": presence.turns_since if presence else None,
        "middle": presence.middle if presence else None,
        "index": presence.index if presence else None,
        "band": presence.band if presence else None,
    }


def trace(result: Trace) -> types.Trace:
    return {
        **_document_summary(result.document),
        "text": result.text,
        "path": result.path,
        "verdict": result.verdict,
        "absence": result.absence,
        "nearest": list(result.nearest),
        "turns": [_trace_point(point) for point in result.points],
        "events": [
            {"turn": event.turn, "event": event.event, "cause": event.cause}
            for event in result.events
        ],
        "later": [
            {"text": later.text, "turn": later.turn, "origin": later.origin, "label": later.label}
            for later in result.later
        ],
        "directives": [],
    }


def trace_directives(result: Dilution) -> types.Trace:
    """`trace` with no text has the same keys, and fills only `directives`."""
    return {
        **dilution(result),
        "text": None,
        "path": None,
        "verdict": None,
        "absence": None,
        "nearest": [],
        "turns": [],
        "events": [],
        "later": [],
    }


def _trace_point(point: TracePoint) -> types.TracePoint:
    return {
        "turn": point.turn,
        "size": point.size,
        "copies": point.copies,
        "kind": point.kind,
        "share": point.share,
        "depth": point.depth,
        "tokens_since": point.tokens_since,
        "lines": list(point.lines),
    }


def advise(advice: Advice, document: Document) -> types.Advice:
    return {
        "agent": document.agent,
        "model": document.model,
        "source": document.source,
        "turn": document.turn,
        **advise_on_a_period(advice),
    }


def advise_on_a_period(advice: Advice) -> types.PeriodAdvice:
    return {
        "basis": advice.basis,
        "total": dollars(advice.total),
        "findings": [
            {
                "rule": finding.rule,
                "severity": finding.severity,
                "message": finding.message,
                "path": finding.path,
                "line": finding.line,
                "source": finding.source,
                "turn": finding.turn,
                "tokens": finding.tokens,
                "fix": finding.fix,
                "turns": finding.turns,
                "cost": dollars(finding.cost),
                "basis": advice.basis,
                "cut_rules": list(finding.cut_rules),
            }
            for finding in advice.findings
        ],
        "ignored": advice.ignored,
        "not_run": [{"rule": rule, "why": why} for rules, why in advice.not_run for rule in rules],
    }


def handoff(source: str, note: HandoffNote, size: int, basis: Basis) -> types.Handoff:
    return {
        "source": source,
        "text": note.text,
        "tokens": size,
        "basis": basis,
        "left_out": note.left_out,
    }


def cat_template(
    prompt: TemplatedPrompt, pieces: Sequence[tuple[str, Mark | None]], source: str, tokenizer: str
) -> types.TemplatedPrompt:
    """`pieces`, `source` and `tokenizer` are passed apart, because they may have been masked."""
    marks: list[types.TemplateMark] = []
    start = 0
    for text, mark in pieces:
        if mark:
            marks.append({"text": text, "start": start, "typed": mark.typed})
        start += len(text)
    return {
        "source": source,
        "turn": prompt.document.turn,
        "tokenizer": tokenizer,
        "tokens": prompt.tokens,
        "basis": Basis.COUNTED,
        "text": "".join(text for text, _ in pieces),
        "marks": marks,
        "typed_marks": prompt.typed_marks,
        "left_out": prompt.rendering.left_out,
        "changes": prompt.rendering.changes,
    }


def tokens(counts: FileCounts, notes: Sequence[str]) -> types.Tokens:
    files: list[types.FileCount] = []
    for file in counts.files:
        files.append({"path": file.path, "tokens": file.tokens})
        if file.pieces is not None:
            files[-1]["pieces"] = list(file.pieces)
    return {
        "tokenizer": counts.tokenizer,
        "basis": counts.basis,
        "total": counts.total,
        "files": files,
        "notes": list(notes),
    }


@overload
def dollars(cost: float) -> float: ...
@overload
def dollars(cost: None) -> None: ...
def dollars(cost: float | None) -> float | None:
    return None if cost is None else round(cost, _COST_DIGITS)


def _time(time: datetime | None) -> str | None:
    return time.isoformat().replace("+00:00", "Z") if time else None


def doctor(agents: Sequence[AgentHealth], version: str, python: str, system: str) -> types.Doctor:
    return {
        "version": version,
        "python": python,
        "system": system,
        "agents": list(map(_agent_health, agents)),
    }


def _agent_health(health: AgentHealth) -> types.AgentHealth:
    from ctxscope.report.commands.doctor import problems

    return {
        "agent": health.agent,
        "sessions": health.sessions,
        "versions": health.sorted_versions,
        "newest_tested": health.newest_tested,
        "logs_read": health.logs_read,
        "logs_unreadable": health.logs_unreadable,
        "fidelity": dict(health.fidelity),
        "unknown_records": dict(health.unknown_records),
        "unpriced_models": sorted(health.unpriced_models),
        "compactions": [
            {"predicted": check.predicted, "actual": check.actual} for check in health.compactions
        ],
        "integrations": [
            {"kind": found.kind, "set_up": found.is_set_up, "fault": found.fault}
            for found in health.integrations
        ],
        "hook_runs": health.hook_runs.succeeded,
        "hook_failures": health.hook_runs.failed,
        "problems": list(problems(health)),
    }
