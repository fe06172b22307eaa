"""Puts findings in the order in which they are worth fixing."""

from collections.abc import Iterable
from dataclasses import dataclass

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.model.document import Document


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    document: Document
    findings: tuple[Finding, ...]
    """Costliest first, and the guesses last."""
    ignored: int = 0
    """How many more the config leaves out."""
    has_setup: bool = True
    """Whether the project's files were there to be looked at."""


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=_rank))


def _rank(finding: Finding) -> tuple[bool, int, int, str, int]:
    is_guess = finding.severity is Severity.NOTE
    carried = finding.tokens * finding.turns
    return is_guess, -carried, -finding.tokens, finding.path or "", finding.line or 0
