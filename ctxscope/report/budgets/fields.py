"""A check as JSON. Add fields; never rename or drop one."""

from ctxscope.budgets.verdicts import Breach, Growth, Outcome, RuleVerdict, Verdict
from ctxscope.report.fields import Fields, pick


def outcome(value: Outcome) -> Fields:
    return {
        **pick(value, "ok config source base"),
        "methods": [each._asdict() for each in value.methods],
        "budgets": [_verdict(each) for each in value.verdicts],
        "fail_on": [_rule(each) for each in value.rules],
        "unmeasured": [
            {**pick(note, "path line message"), "new": note in value.newly_unmeasured}
            for note in value.unmeasured
        ],
    }


def _verdict(value: Verdict) -> Fields:
    return {
        **pick(value, "name status actual limit path measure basis turn base remark"),
        "from": value.directory,
        "breaches": [_breach(each) for each in value.breaches],
        "largest": [each._asdict() for each in value.largest],
        "grown": [_growth(each) for each in value.grown],
    }


def _rule(value: RuleVerdict) -> Fields:
    findings = [pick(each, "message path line turn tokens") for each in value.findings]
    return {**pick(value, "rule status remark"), "findings": findings}


def _breach(value: Breach) -> Fields:
    facts = pick(value, "limit excess")
    return {"key": value.crossed.key, **facts, "line": value.set_at.line, "old": value.is_old}


def _growth(value: Growth) -> Fields:
    return {**value.place._asdict(), **pick(value, "heading tokens"), "new": value.is_new}
