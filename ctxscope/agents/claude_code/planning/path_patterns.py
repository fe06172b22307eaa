"""The `paths` of a rule or skill are gitignore lines, in any letter case, with braces."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxscope.agents.claude_code.planning.context import PlanContext, line_of
from ctxscope.agents.planning import one_or_many
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.workspace import globs

_MOST_EXPANSIONS = 1000
_MOST_CHARACTERS = 4 << 20
_GROUP = re.compile(r"([^{]*)\{([^}]+)\}(.*)")
_NOT_TEXT = re.compile(r"true|false|\d+")
_NEGATED = re.compile(r"\[([!^])([^\[\]]+)\]")
_EXTGLOB = re.compile(r"@\(.*\)|[?*+!]\(.*\|.*\)")


def read(value: object) -> tuple[str, ...]:
    """Return the patterns as the client keeps them. With none, a rule loads every time."""
    if isinstance(value, str) and _NOT_TEXT.fullmatch(value):
        return ()
    patterns: list[str] = []
    allowance = _MOST_EXPANSIONS
    for text in one_or_many(value):
        for pattern in filter(None, map(str.strip, split_outside(text, "{", "}"))):
            expanded = _expanded(pattern, allowance)
            if len(expanded) > 1:
                allowance -= len(expanded)
            patterns += filter(None, (choice.removesuffix("/**") for choice in expanded))
    return () if set(patterns) <= {"**"} else tuple(patterns)


def matching(patterns: Sequence[str], lower_case_paths: globs.Paths) -> set[int]:
    """To the client, `[!a]` and `[^a]` are plain sets of two characters."""
    return lower_case_paths.matching(
        [_NEGATED.sub(r"[\2\1]", pattern.lower()) for pattern in patterns]
    )


def matches(patterns: Sequence[str], base: Path, file: Path) -> bool:
    if not file.is_relative_to(base):
        return False
    return bool(matching(patterns, globs.Paths([file.relative_to(base).as_posix().lower()])))


def report_faults(context: PlanContext, path: Path, saved: str, patterns: Sequence[str]) -> None:
    """Record one issue for each kind of fault, however many patterns a pair of braces gave."""
    faults = {_fault(pattern): pattern for pattern in reversed(patterns)}
    if patterns and all(pattern.startswith("!") for pattern in patterns):
        faults[LoadIssueKind.DEAD_GLOB, "only takes files away, and no pattern adds any"] = (
            patterns[0]
        )
    for fault, pattern in faults.items():
        if fault:
            line = line_of(saved, pattern) or line_of(saved, "paths")
            context.issue(
                fault[0], path, f"the pattern {one_line(pattern, 60)} {fault[1]}", line=line
            )


def split_outside(text: str, opening: str, closing: str, separators: str = ",") -> Iterator[str]:
    """Yield the pieces between the separators that no brackets enclose."""
    depth = start = 0
    for at, character in enumerate(text):
        depth += (character == opening) - (character == closing)
        if character in separators and not depth:
            yield text[start:at]
            start = at + 1
    yield text[start:]


def _expanded(pattern: str, allowance: int) -> list[str]:
    """Unlike a shell, the client has no ranges or nesting, and `{a}` is `a`."""
    done: list[str] = []
    pending = [pattern]
    characters = 0
    while pending:
        text = pending.pop()
        if not (group := _GROUP.fullmatch(text)):
            done.append(text)
            continue
        choices = group[2].split(",")
        characters += len(text) * len(choices)
        if len(done) + len(pending) + len(choices) > allowance or characters > _MOST_CHARACTERS:
            return [pattern]
        pending += (group[1] + choice.strip() + group[3] for choice in reversed(choices))
    return done


def _fault(pattern: str) -> tuple[LoadIssueKind, str] | None:
    if _GROUP.fullmatch(pattern):
        limit = f"{_MOST_EXPANSIONS:,}"
        return (
            LoadIssueKind.DEAD_GLOB,
            f"never matches: its braces take the rule past {limit} patterns",
        )
    if globs.is_too_complex(pattern):
        return (
            LoadIssueKind.SKIPPED,
            "is too complex for ctxscope to match, so no read is shown to load it",
        )
    if pattern.startswith("./"):
        return LoadIssueKind.DEAD_GLOB, "never matches: remove the leading ./"
    if _EXTGLOB.search(pattern):
        return LoadIssueKind.DEAD_GLOB, "never matches: write a choice as {a,b}"
    return None if globs.can_match(pattern) else (LoadIssueKind.DEAD_GLOB, "can never match a file")
