"""These functions build the JSON of the commands on a repository."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ctxscope.analysis.advice.rules.setup_faults import issue_finding

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ctxscope.budgets.changes import FileChange
    from ctxscope.budgets.history import AgentHistory
    from ctxscope.budgets.verdicts import CheckResult, RuleVerdict, Verdict
    from ctxscope.model.servers import MeasuredServer
    from ctxscope.report.json import repo_types as types


def check(result: CheckResult) -> types.Check:
    review = result.review
    return {
        "ok": result.ok,
        "config": result.config,
        "source": result.source,
        "base": result.base,
        "methods": [
            {"agent": agent, "model": model, "tokenizer": tokenizer, "basis": basis}
            for agent, model, tokenizer, basis in result.methods
        ],
        "budgets": [_verdict(verdict) for verdict in result.verdicts],
        "fail_on": [_rule_verdict(verdict) for verdict in result.rules],
        "unmeasured": [
            {
                "path": issue.path,
                "line": issue.line,
                "message": issue.message,
                "new": issue in result.newly_unmeasured,
            }
            for issue in result.unmeasured
        ],
        "changes": file_changes(review.files) if review else [],
        "limit_changes": [
            {"name": name, "key": key, "before": before, "after": after}
            for name, key, before, after, _ in (review.limits if review else ())
        ],
        "new_faults": [
            {
                "agent": agent,
                "rule": issue_finding(fault).rule,
                "path": fault.path,
                "line": fault.line,
                "message": fault.message,
            }
            for agent, fault in (review.new_faults if review else ())
        ],
        "unaffected": result.is_unaffected,
    }


def _verdict(verdict: Verdict) -> types.Verdict:
    return {
        "name": verdict.name,
        "status": verdict.status,
        "actual": verdict.actual,
        "limit": verdict.limit,
        "path": verdict.path,
        "measure": verdict.measure,
        "basis": verdict.basis,
        "turn": verdict.turn,
        "base": verdict.base,
        "remark": verdict.remark,
        "from": verdict.directory,
        "breaches": [
            {
                "key": breach.limit_kind,
                "limit": breach.limit,
                "excess": breach.excess,
                "line": breach.set_at.line,
                "old": breach.is_old,
            }
            for breach in verdict.breaches
        ],
        "largest": [
            {"name": name, "tokens": size, "basis": basis} for name, size, basis in verdict.largest
        ],
        "grown": [
            {
                "path": growth.place.path,
                "line": growth.place.line,
                "heading": growth.edit.heading,
                "tokens": growth.tokens,
                "new": growth.is_new,
            }
            for growth in verdict.grown
        ],
    }


def _rule_verdict(verdict: RuleVerdict) -> types.RuleVerdict:
    return {
        "rule": verdict.rule,
        "status": verdict.status,
        "remark": verdict.remark,
        "findings": [
            {
                "message": finding.message,
                "path": finding.path,
                "line": finding.line,
                "turn": finding.turn,
                "tokens": finding.tokens,
            }
            for finding in verdict.findings
        ],
    }


def file_changes(changes: Iterable[FileChange]) -> list[types.FileChange]:
    return [
        {
            "agent": change.agent,
            "path": change.path,
            "loads": change.after.loads,
            "before": change.before.tokens,
            "after": change.after.tokens,
            "loaded_before": change.before.loads,
            "listing_before": change.before.listing,
            "listing_after": change.after.listing,
            "kind": change.after.kind or change.before.kind,
            "trigger": change.after.trigger or None,
            "moved": change.moved,
            "edited_path": change.edit.place.path,
            "edited_line": change.edit.place.line,
            "heading": change.edit.heading,
            "basis": change.basis,
        }
        for change in changes
    ]


def history(agents: Iterable[AgentHistory]) -> types.History:
    steps = sorted(
        ((each, step) for each in agents for step in each.steps),
        key=lambda pair: pair[1].commit.position,
    )
    return {
        "revisions": [
            {
                "commit": step.commit.id,
                "time": step.commit.time.isoformat(),
                "agent": each.agent,
                "startup": step.startup,
                "changed": [file.path for file in step.files],
                "delta": step.delta,
                "files": [
                    {"path": path, "before": before, "after": after}
                    for path, before, after in step.files
                ],
                "basis": each.basis,
            }
            for each, step in steps
        ]
    }


def servers(measured: Iterable[MeasuredServer]) -> types.Servers:
    return {
        "servers": [
            {
                "agent": agent,
                "name": config.name,
                "path": config.path,
                "startup": size.startup if size else None,
                "loaded": size.loaded if size else None,
                "tools": size.tools if size else None,
                "basis": size.basis if size else None,
                "source": size.source if size else None,
                "problem": problem,
            }
            for agent, config, size, problem in measured
        ]
    }
