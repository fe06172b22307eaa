"""`long-instructions` and `long-skill` report files that are too long, and what to move where."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.setup_context import SetupContext, SetupFile
from ctxscope.model.document import Section
from ctxscope.model.text import one_line
from ctxscope.workspace import front_matter, markdown

_MOST_LINES = 200
_HEADINGS_NAMED = 3
_LARGEST_SHARE = 0.8
"""A section that is more of a file than this is the file itself, so its subsections count."""
_PATH = re.compile(r"(?<![\w./-])((?:[\w-]{1,80}/){1,2})[\w.*-]")
_FEWEST_MENTIONS = 3
_STEP = re.compile(r"(?m)^\d+[.)] ")
_FEWEST_STEPS = 4


def long_instructions(context: SetupContext) -> Iterator[Finding]:
    limit = context.settings.long_instructions
    for file in context.instructions:
        yield from _too_long(context, "long-instructions", file, file.text, limit)


def long_skill(context: SetupContext) -> Iterator[Finding]:
    limit = context.settings.long_skill
    for file in context.skills:
        yield from _too_long(
            context, "long-skill", file, front_matter.parse(file.saved).body, limit
        )


def _too_long(
    context: SetupContext, rule: str, file: SetupFile, text: str, limit: int | None
) -> Iterator[Finding]:
    """With no limit in tokens, the test is by lines, of which blank ones do not count."""
    if limit is None:
        lines = markdown.lines(text.strip())
        if sum(not line.isspace() for line in lines) <= _MOST_LINES:
            return
        message = f"has {len(lines):,} lines, {len(lines) - _MOST_LINES:,} more than {_MOST_LINES}"
        excess = context.count("".join(lines[_MOST_LINES:]))
    elif (excess := context.count(text) - limit) > 0:
        message = f"has {limit + excess:,} tokens, {excess:,} more than {limit:,}"
    else:
        return
    moves = list(_to_move(context, file, excess))
    fix = "Keep the rules here, and move reference text to files that this one links to."
    if moves:
        named = (
            f"“{one_line(section.title, 60)}” ({section.tokens:,} tokens) "
            f"to {_destination(context, rule, file, section)}"
            for section in moves
        )
        fix = f"Move {'; '.join(named)}."
    line = moves[0].first_line if moves else None
    finding = Finding(rule=rule, message=message, fix=fix, path=file.path, line=line, tokens=excess)
    yield context.carried(finding, file)


def _to_move(context: SetupContext, file: SetupFile, excess: int) -> Iterator[Section]:
    """Yield the largest sections, until they would bring the file under its limit."""
    flat = [s for s in markdown.sections(file.saved) if s.level]
    whole = list(_with_subsections(flat, len(file.saved)))
    for section in sorted(whole, key=lambda section: -len(section.text))[:_HEADINGS_NAMED]:
        if excess > 0:
            tokens = context.count(section.text)
            yield replace(section, tokens=tokens)
            excess -= tokens


def _with_subsections(sections: Sequence[Section], file_length: int) -> Iterator[Section]:
    at = 0
    while at < len(sections):
        section = sections[at]
        later = range(at + 1, len(sections))
        end = next((n for n in later if sections[n].level <= section.level), len(sections))
        text = "".join(inner.text for inner in sections[at:end])
        is_the_file = len(text) > file_length * _LARGEST_SHARE and end > at + 1
        if not is_the_file or section.level > 1:
            yield replace(section, text=section.text if is_the_file else text)
        at = at + 1 if is_the_file else end


def _destination(context: SetupContext, rule: str, file: SetupFile, section: Section) -> str:
    slug = "-".join(re.findall(r"\w+", section.title.lower())[:4]) or "reference"
    if rule == "long-skill":
        # A file beside a command would be a command too.
        home = posixpath.dirname(file.path) if file.path.endswith("/SKILL.md") else "docs"
        return f"{home}/{slug}.md, and link to it"
    profile = context.profile
    if profile.scoped_file and (folder := _main_folder(context, file, section.text)):
        return f"{folder}{profile.scoped_file}, which loads only for that folder"
    if profile.skills_folder and len(_STEP.findall(section.text)) >= _FEWEST_STEPS:
        return f"a skill, {profile.skills_folder}/{slug}/SKILL.md"
    return f"docs/{slug}.md, and link to it without importing it"


def _main_folder(context: SetupContext, file: SetupFile, text: str) -> str | None:
    """Return the folder that most of a section's paths lie in, if it is not the file's own."""
    paths = _PATH.findall(text)
    folders = Counter([*paths, *(f"{p.split('/')[0]}/" for p in paths if p.count("/") > 1)])
    for folder in sorted(folders, key=len, reverse=True):
        is_most = folders[folder] >= max(_FEWEST_MENTIONS, len(paths) * _LARGEST_SHARE)
        if is_most and not file.path.startswith(folder) and context.setup.files.exists(folder):
            return folder
    return None
