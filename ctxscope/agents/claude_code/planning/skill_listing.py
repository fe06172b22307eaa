"""The skill listing has a line for each skill, in an allowance that built-in skills share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.planning import builtin_sizes
from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.agents.claude_code.planning.skills import Skill
from ctxscope.model.enums import Origin
from ctxscope.model.setup import LoadIssueKind

_LONGEST_DESCRIPTION = 1536
_SHARE_OF_WINDOW = 0.01


class ListingEntry(NamedTuple):
    """An entry is a line of the skill or subagent listing."""

    name: str
    line: str | None
    """This is None for the vendor's own description, of which only the size is known."""
    path: Path | None = None
    origin: Origin = Origin.AGENT
    has_own_trigger: bool = False


def first_listing(context: PlanContext, skills: Sequence[Skill]) -> list[ListingEntry]:
    """Past the allowance, descriptions are kept in order wherever one still fits."""
    taken = {skill.name for skill in skills}
    off = {k for k, v in context.settings.table("skillOverrides").items() if v != "on"}
    built_in = {k: v for k, v in facts.BUILT_IN_SKILLS.items() if k not in taken | off}
    listed = [skill for skill in skills if skill.is_listed]
    own = entries(context, listed)
    allowance = _allowance(context)
    room = allowance + 1 - sum(len(_named(skill)) + 1 for skill in listed)
    room -= sum(_shortest_length(name, length) + 1 for name, length in built_in.items())
    for at, skill in enumerate(listed):
        extra = len(own[at].line or "") - len(_named(skill))
        if extra <= max(room, 0):
            room -= extra
            continue
        own[at] = own[at]._replace(line=_named(skill))
        message = f"is listed by name only: the listing is past its {allowance:,} characters"
        context.issue(LoadIssueKind.CUT, skill.path, message, skill.description)
    for name, length in built_in.items():
        extra = length - _shortest_length(name, length)
        fits = extra <= max(room, 0)
        own.append(ListingEntry(name, None if fits else f"- {name}"))
        if fits:
            room -= extra
    return own


def entries(context: PlanContext, skills: Sequence[Skill]) -> list[ListingEntry]:
    return [
        ListingEntry(
            skill.name, _line(context, skill), skill.path, skill.origin, skill.has_own_trigger
        )
        for skill in skills
        if skill.is_listed
    ]


def _shortest_length(name: str, length: int) -> int:
    """Most built-in skills never lose their description."""
    return len(f"- {name}") if name in builtin_sizes.SHORTENED_SKILLS else length


def _allowance(context: PlanContext) -> int:
    share = context.settings.value("skillListingBudgetFraction")
    if not isinstance(share, int | float) or not 0 < share <= 1:
        share = _SHARE_OF_WINDOW
    chosen = context.settings.number("SLASH_COMMAND_TOOL_CHAR_BUDGET")
    return int(chosen or context.window_characters * share)


def _named(skill: Skill) -> str:
    return f"- {skill.name} ({skill.title})" if skill.title else f"- {skill.name}"


def _line(context: PlanContext, skill: Skill) -> str:
    text = " ".join(skill.description.split()).replace("<", "&lt;").replace(">", "&gt;")
    if len(text) > _LONGEST_DESCRIPTION:
        message = f"has a description that is cut at {_LONGEST_DESCRIPTION:,} characters"
        context.issue(LoadIssueKind.CUT, skill.path, message, text[_LONGEST_DESCRIPTION - 1 :])
        text = f"{text[: _LONGEST_DESCRIPTION - 1]}…"
    return f"{_named(skill)}: {text}" if text else _named(skill)
