"""Faults in a set-up: what does not load as its author meant, and what is too long."""

from collections.abc import Callable, Iterator

from ctxscope.analysis.advice import setup_guesses
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.setup_survey import File, Survey
from ctxscope.model.document import Document
from ctxscope.model.session import Session
from ctxscope.model.setup import Cause, Note, Setup
from ctxscope.workspace import front_matter, markdown

CAUSES = frozenset({Cause.BROKEN_IMPORT, Cause.DEAD_GLOB, Cause.ALWAYS_ON, Cause.CUT})
"""The planners' notes that become findings."""
_MOST_LINES = 200


def findings(session: Session, document: Document, setup: Setup) -> list[Finding]:
    survey = Survey(session, document, setup)
    return [finding for rule in _RULES.values() for finding in rule(survey)]


def _broken_import(survey: Survey) -> Iterator[Finding]:
    fix = "Correct the path, or put it in backticks if it is not meant as an import."
    for note in survey.notes(Cause.BROKEN_IMPORT):
        yield survey.located(_noted("broken-import", note, fix, 0))


def _dead_glob(survey: Survey) -> Iterator[Finding]:
    impossible = list(survey.notes(Cause.DEAD_GLOB))
    explained = {note.path for note in impossible}
    unmatched = (note for note in survey.setup.files.unmatched() if note.path not in explained)
    fix = "Correct the pattern, or delete the rule if its files are gone."
    for note in (*impossible, *unmatched):
        yield survey.located(_noted("dead-glob", note, fix, survey.tokens(note.path)))


def _always_on_rule(survey: Survey) -> Iterator[Finding]:
    fix = "Scope it in its own front matter, so that it loads only with its files."
    for note in survey.notes(Cause.ALWAYS_ON):
        file = next((file for file in survey.instructions if file.path == note.path), None)
        yield survey.carried(_noted("always-on-rule", note, fix, survey.tokens(note.path)), file)


def _truncated(survey: Survey) -> Iterator[Finding]:
    fix = "The model never sees what is cut. Shorten it, or what shares the cap with it."
    for note in survey.notes(Cause.CUT):
        yield survey.located(_noted("truncated", note, fix, survey.count(note.unsent)))


def _long_instructions(survey: Survey) -> Iterator[Finding]:
    fix = "Keep the rules here, and move reference text to files that this one links to."
    for file in survey.instructions:
        yield from _too_long(survey, "long-instructions", file, file.text, fix)


def _long_skill(survey: Survey) -> Iterator[Finding]:
    fix = "Keep the steps here, and move reference text to files that this one links to."
    for file in survey.skills:
        yield from _too_long(survey, "long-skill", file, front_matter.parse(file.saved).body, fix)


def _too_long(survey: Survey, rule: str, file: File, text: str, fix: str) -> Iterator[Finding]:
    """Blank lines cost next to nothing, so they don't take a file over the limit."""
    lines = markdown.lines(text.strip())
    if sum(not line.isspace() for line in lines) > _MOST_LINES:
        message = f"has {len(lines):,} lines, {len(lines) - _MOST_LINES:,} more than {_MOST_LINES}"
        excess = survey.count("".join(lines[_MOST_LINES:]))
        finding = Finding(rule=rule, message=message, fix=fix, path=file.path, tokens=excess)
        yield survey.carried(finding, file)


def _noted(rule: str, note: Note, fix: str, tokens: int) -> Finding:
    return Finding(
        rule=rule, message=note.message, fix=fix, path=note.path, line=note.line, tokens=tokens
    )


_RULES: dict[str, Callable[[Survey], Iterator[Finding]]] = {
    "broken-import": _broken_import,
    "dead-glob": _dead_glob,
    "always-on-rule": _always_on_rule,
    "truncated": _truncated,
    "long-instructions": _long_instructions,
    "long-skill": _long_skill,
    "skill-trigger": setup_guesses.skill_trigger,
    "vague-line": setup_guesses.vague_line,
    "stale-path": setup_guesses.stale_path,
}
RULES = tuple(_RULES)
