"""A Claude Code session that has not begun."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ctxscope.agents.claude_code import attachments, compaction, limits, models
from ctxscope.agents.claude_code.compose import compose
from ctxscope.agents.claude_code.labels import RecordLabels
from ctxscope.agents.claude_code.planning import listing, oversights, records, subagents, unmeasured
from ctxscope.agents.claude_code.planning.listing import Entry
from ctxscope.agents.claude_code.planning.loader import Loader
from ctxscope.agents.claude_code.planning.site import Site
from ctxscope.agents.claude_code.planning.skills import Skill, Skills
from ctxscope.agents.claude_code.planning.startup import Startup
from ctxscope.agents.claude_code.planning.triggers import Triggers, Waiting, once
from ctxscope.agents.claude_code.planning.vendor import Vendor
from ctxscope.agents.planning import Opening
from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.segment import Form, Message, Segment
from ctxscope.model.setup import Note
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Kind
from ctxscope.wire import anthropic
from ctxscope.wire.values import Json
from ctxscope.workspace.tree import Tree

_NEWEST_CLIENT = ""


class ClaudePlan:
    """Implements `Plan`. It writes the records of a log, and has the log reader label them."""

    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._site = site = Site(tree, directory, model)
        self._vendor = Vendor(model)
        self._loader = Loader(site)
        self._startup = Startup(site, self._loader)
        self._triggers = Triggers(site, self._loader, self._startup)
        self._skills = Skills(site)
        self._skill_entries = listing.first_listing(site, self._skills.at_start)
        self._subagent_entries = subagents.entries(site)

    @cached_property
    def notes(self) -> Sequence[Note]:
        oversights.note_all(self._site, self._loader, self._startup, self._triggers.waiting)
        listing.entries(self._site, self._skills.every)
        unmeasured.note_all(self._site)
        return self._site.notes

    def head(self) -> Message:
        return self._vendor.head()

    def messages(self, opening: Opening) -> Sequence[Message]:
        later, listed = self._reads(opening)
        log = [*self._first(opening, with_stand_ins=True), *later]
        labels = RecordLabels(log, self._site.tree.paths)
        entries = {f"skill:{one_line(e.name)}": e for e in (*self._skill_entries, *listed)}
        entries |= {f"subagent:{one_line(e.name)}": e for e in self._subagent_entries}
        messages = []
        for at, message in enumerate(compose(log, models.dialect(self._site.model))):
            split = anthropic.split(message, f"{message['role']}:{at}", labels)
            segments = (self._completed(segment, entries.get(segment.id)) for segment in split)
            messages.append(Message(role=message["role"], segments=self._vendor.sized(segments)))
        return messages

    def request(self, opening: Opening) -> Json:
        log = [*self._first(opening, with_stand_ins=False), *self._reads(opening)[0]]
        model = self._site.model
        messages = compose(log, models.dialect(model))
        return {"model": model.removesuffix(models.LONG_SUFFIX), "messages": messages}

    def on_demand(self) -> Sequence[Segment]:
        return [*self._rules.values(), *map(self._body, self._skills.every)]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        for file, due in self._triggers.groups(files):
            yield file, [self._rules[each.file.path] for each in due]

    def unmatched(self) -> Iterable[Note]:
        return self._triggers.unmatched()

    def window(self) -> Window:
        return self._site.window

    def threshold(self, window: int) -> int | None:
        return limits.threshold(self._site.model, window, _NEWEST_CLIENT, self._site.settings)

    def outlook(self, parts: Sequence[Part]) -> Outlook:
        return compaction.outlook(parts, (), _NEWEST_CLIENT)

    def _first(self, opening: Opening, *, with_stand_ins: bool) -> Iterator[Json]:
        """The one order that gives both dialects theirs."""

        def stand_ins(role: str, *types: str) -> list[Json]:
            sent = filter(self._vendor.sends, types if with_stand_ins else ())
            return [records.attachment(type_, type_, role) for type_ in sent]

        def shown(entries: list[Entry]) -> list[Entry]:
            return [entry for entry in entries if entry.path or with_stand_ins]

        yield from stand_ins("system", "environment", "model")
        yield from records.output_style(self._site)
        yield from stand_ins("system", "deferred_tools_delta")
        yield from records.subagent_listing(shown(self._subagent_entries), "\n\n…" * with_stand_ins)
        yield from records.skill_listing(shown(self._skill_entries))
        yield from stand_ins("system", "total_tokens_reminder")
        yield from records.instructions(self._site, self._startup.files)
        if self._site.tree.is_repository:
            yield from stand_ins("user", "session_context")
        yield from stand_ins("system", "date")
        yield from stand_ins("user", "remote_session_change")
        if opening.prompt:
            yield records.prompt(opening.prompt)

    def _reads(self, opening: Opening) -> tuple[list[Json], list[Entry]]:
        """The records of the reads, and the skills that they bring into the listing."""
        log: list[Json] = []
        listed: list[Entry] = []
        sent: set[Path] = set()
        for number, path in enumerate(opening.reads, 1):
            key = f"read-{number}"
            found = listing.entries(self._site, self._skills.after_reading(path))
            new = [entry for entry in found if entry not in listed]
            log += records.read(self._site, path, key)
            log += records.injected(self._site, self._triggers.after_reading(path, sent), key)
            log += records.skill_listing(new, key)
            listed += new
        return log, listed

    def _completed(self, segment: Segment, entry: Entry | None) -> Segment:
        """With what a plan knows and a log does not."""
        if entry and entry.path:
            return replace(segment, path=self._site.name(entry.path), origin=entry.origin)
        if entry and entry.line is None:
            return replace(segment, form=Form.SIZED)
        if segment.kind is Kind.RULES and segment.path and not segment.file_text:
            return replace(segment, file_text=self._site.read(self._site.tree.root / segment.path))
        return segment

    @cached_property
    def _rules(self) -> dict[Path, Segment]:
        return {each.file.path: self._rule(each) for each in once(self._triggers.waiting, set())}

    def _rule(self, waiting: Waiting) -> Segment:
        facts = records.file_facts(self._site, waiting.file, waiting.globs)
        segment = attachments.instruction_file(facts, Kind.RULES, self._site.tree.paths)
        if waiting.globs:
            return segment
        return replace(segment, trigger=one_line(f"{self._site.name(waiting.base)}/**"))

    def _body(self, skill: Skill) -> Segment:
        text = skill.body
        if skill.path.name == "SKILL.md":
            folder = self._site.spelled(skill.path.parent)
            text = f"Base directory for this skill: {folder}\n\n{text}"
        body = attachments.skill_body(one_line(skill.name), text, self._site.tree.paths)
        path = self._site.name(skill.path)
        return replace(body, path=path, origin=skill.origin, trigger="when invoked")
