"""The skill listing: one line each, within an allowance that the built-in skills share."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.claude_code import limits
from ctxscope.agents.claude_code.planning import vendor
from ctxscope.agents.claude_code.planning.site import Site
from ctxscope.agents.claude_code.planning.skills import Skill
from ctxscope.model.setup import Cause
from ctxscope.model.vocabulary import Origin

_LONGEST_DESCRIPTION = 1536
_SHARE_OF_WINDOW = 0.01


class Entry(NamedTuple):
    """A line of the skill or subagent listing."""

    name: str
    line: str | None
    """None for the vendor's own description, of which only the size is known."""
    path: Path | None = None
    origin: Origin = Origin.AGENT


def first_listing(site: Site, skills: Sequence[Skill]) -> list[Entry]:
    """Past the allowance, descriptions are kept in order wherever one still fits."""
    taken = {skill.name for skill in skills}
    off = {k for k, v in site.settings.table("skillOverrides").items() if v != "on"}
    built_in = {k: v for k, v in vendor.SKILL_CHARACTERS.items() if k not in taken | off}
    listed = [skill for skill in skills if skill.is_listed]
    own = entries(site, listed)
    allowance = _allowance(site)
    room = allowance + 1 - sum(len(_named(skill)) + 1 for skill in listed)
    room -= sum(_least(name, length) + 1 for name, length in built_in.items())
    for at, skill in enumerate(listed):
        extra = len(own[at].line or "") - len(_named(skill))
        if extra <= max(room, 0):
            room -= extra
            continue
        own[at] = own[at]._replace(line=_named(skill))
        message = f"is listed by name only: the listing is past its {allowance:,} characters"
        site.note(Cause.CUT, skill.path, message, skill.description)
    for name, length in built_in.items():
        extra = length - _least(name, length)
        fits = extra <= max(room, 0)
        own.append(Entry(name, None if fits else f"- {name}"))
        room -= extra * fits
    return own


def entries(site: Site, skills: Sequence[Skill]) -> list[Entry]:
    return [Entry(s.name, _line(site, s), s.path, s.origin) for s in skills if s.is_listed]


def _least(name: str, length: int) -> int:
    """Most built-in skills never lose their description."""
    return len(f"- {name}") if name in vendor.SHORTENED_SKILLS else length


def _allowance(site: Site) -> int:
    share = site.settings.value("skillListingBudgetFraction")
    if not isinstance(share, int | float) or not 0 < share <= 1:
        share = _SHARE_OF_WINDOW
    chosen = limits.number(site.settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET")
    return int(chosen or site.window_characters * share)


def _named(skill: Skill) -> str:
    return f"- {skill.name} ({skill.title})" if skill.title else f"- {skill.name}"


def _line(site: Site, skill: Skill) -> str:
    text = " ".join(skill.description.split()).replace("<", "&lt;").replace(">", "&gt;")
    if len(text) > _LONGEST_DESCRIPTION:
        message = f"has a description that is cut at {_LONGEST_DESCRIPTION:,} characters"
        site.note(Cause.CUT, skill.path, message, text[_LONGEST_DESCRIPTION - 1 :])
        text = f"{text[: _LONGEST_DESCRIPTION - 1]}…"
    return f"{_named(skill)}: {text}" if text else _named(skill)
