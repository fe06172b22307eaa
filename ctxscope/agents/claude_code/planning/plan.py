"""This module predicts a Claude Code session that has not begun."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ctxscope.agents.claude_code import compaction, facts, models
from ctxscope.agents.claude_code.labels import attachments
from ctxscope.agents.claude_code.labels.messages import RecordLabels
from ctxscope.agents.claude_code.log.compose_messages import compose
from ctxscope.agents.claude_code.planning import (
    load_issues,
    records,
    servers,
    skill_listing,
    subagents,
)
from ctxscope.agents.claude_code.planning.builtin_sizes import VendorSizes
from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.agents.claude_code.planning.instruction_files import Loader
from ctxscope.agents.claude_code.planning.on_demand import OnDemandFile, OnDemandFiles, not_yet_sent
from ctxscope.agents.claude_code.planning.plugins import enabled_plugins
from ctxscope.agents.claude_code.planning.skill_listing import ListingEntry
from ctxscope.agents.claude_code.planning.skills import Skill, Skills
from ctxscope.agents.claude_code.planning.startup import Startup
from ctxscope.agents.planning import Assumptions, FirstInput, Plan
from ctxscope.model.compaction import CompactionPlan
from ctxscope.model.document import Part, Window
from ctxscope.model.enums import Kind
from ctxscope.model.segment import BlockType, Message, Segment
from ctxscope.model.servers import ServerConfig, ServerOffer, ServerSegments
from ctxscope.model.setup import LoadIssue
from ctxscope.model.text import one_line
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json
from ctxscope.workspace.tree import Tree


class ClaudePlan(Plan):
    """This plan writes the records of a log, and has the log reader label them."""

    def __init__(self, tree: Tree, directory: Path, model: str, assumptions: Assumptions) -> None:
        self._context = context = PlanContext(tree, directory, model, assumptions)
        self._plugins = list(enabled_plugins(context))
        self._vendor = VendorSizes(model)
        self._loader = Loader(context)
        self._startup = Startup(context, self._loader)
        self._on_demand = OnDemandFiles(context, self._loader, self._startup)
        self._skills = Skills(context, self._plugins)
        self._skill_entries = skill_listing.first_listing(context, self._skills.at_start)
        self._subagent_entries = subagents.entries(context, self._plugins)

    @cached_property
    def issues(self) -> Sequence[LoadIssue]:
        load_issues.report_instruction_issues(
            self._context, self._loader, self._startup, self._on_demand.on_demand
        )
        skill_listing.entries(self._context, self._skills.every)
        load_issues.report_unmeasured(self._context, self._plugins)
        return self._context.issues

    def head(self) -> Message:
        return self._vendor.head()

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        later, listed = self._reads(first_input)
        log = [*self._first(first_input, with_stand_ins=True), *later]
        labels = RecordLabels(log, self._context.tree.paths)
        entries = {f"skill:{one_line(e.name)}": e for e in (*self._skill_entries, *listed)}
        entries |= {f"subagent:{one_line(e.name)}": e for e in self._subagent_entries}
        messages = []
        for at, message in enumerate(compose(log, models.message_layout(self._context.model))):
            split = anthropic.split(message, f"{message['role']}:{at}", labels)
            segments = (self._completed(segment, entries.get(segment.id)) for segment in split)
            messages.append(Message(role=message["role"], segments=self._vendor.sized(segments)))
        return messages

    def request(self, first_input: FirstInput) -> Json:
        log = [*self._first(first_input, with_stand_ins=False), *self._reads(first_input)[0]]
        model = self._context.model
        messages = compose(log, models.message_layout(model))
        return {"model": model.removesuffix(models.LONG_SUFFIX), "messages": messages}

    def on_demand(self) -> Sequence[Segment]:
        return [*self._rules.values(), *map(self._body, self._skills.every)]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        for file, due in self._on_demand.groups(files):
            yield file, [self._rules[pending.file.path] for pending in due]

    def unmatched(self) -> Iterable[LoadIssue]:
        return self._on_demand.unmatched()

    def servers(self) -> Sequence[ServerConfig]:
        return servers.configured(self._context, self._plugins)

    def server_segments(self, server: ServerConfig, offer: ServerOffer) -> ServerSegments:
        return servers.segments(self._context, server, offer)

    def window(self) -> Window:
        return self._context.window

    def threshold(self, window: int) -> int | None:
        return compaction.threshold(
            self._context.model, window, facts.NEWEST_TESTED, self._context.settings
        )

    def compaction_plan(self, parts: Sequence[Part]) -> CompactionPlan:
        return compaction.compaction_plan(parts, (), facts.NEWEST_TESTED)

    def _first(self, first_input: FirstInput, *, with_stand_ins: bool) -> Iterator[Json]:
        """Yield the records in an order that is correct for both message layouts."""

        def stand_ins(role: str, *types: str) -> list[Json]:
            sent = filter(self._vendor.sends, types if with_stand_ins else ())
            return [records.attachment(type_, type_, role) for type_ in sent]

        def shown(entries: list[ListingEntry]) -> list[ListingEntry]:
            return [entry for entry in entries if entry.path or with_stand_ins]

        yield from stand_ins("system", "environment", "model")
        yield from records.output_style(self._context)
        yield from stand_ins("system", "deferred_tools_delta")
        closing = "\n\n…" if with_stand_ins else ""
        yield from records.subagent_listing(shown(self._subagent_entries), closing)
        yield from records.skill_listing(shown(self._skill_entries))
        yield from stand_ins("system", "total_tokens_reminder")
        yield from records.instructions(self._context, self._startup.files)
        if self._context.tree.is_repository:
            yield from stand_ins("user", "session_context")
        yield from stand_ins("system", "date")
        yield from stand_ins("user", "remote_session_change")
        if first_input.prompt:
            yield records.prompt(first_input.prompt)

    def _reads(self, first_input: FirstInput) -> tuple[list[Json], list[ListingEntry]]:
        """Return the records of the reads, and the skills that they bring into the listing."""
        log: list[Json] = []
        listed: list[ListingEntry] = []
        sent: set[Path] = set()
        for number, path in enumerate(first_input.reads, 1):
            key = f"read-{number}"
            found = skill_listing.entries(self._context, self._skills.after_reading(path))
            new = [entry for entry in found if entry not in listed]
            log += records.read(self._context, path, key)
            log += records.injected(self._context, self._on_demand.after_reading(path, sent), key)
            log += records.skill_listing(new, key)
            listed += new
        return log, listed

    def _completed(self, segment: Segment, entry: ListingEntry | None) -> Segment:
        """Add what a plan knows and a log does not."""
        if entry and entry.path:
            return segment._replace(
                path=self._context.name(entry.path),
                origin=entry.origin,
                has_own_trigger=entry.has_own_trigger,
            )
        if entry and entry.line is None:
            return segment._replace(block_type=BlockType.SIZED)
        if segment.kind is Kind.RULES and segment.path and not segment.file_text:
            return segment._replace(
                file_text=self._context.read(self._context.tree.root / segment.path)
            )
        return segment

    @cached_property
    def _rules(self) -> dict[Path, Segment]:
        return {
            pending.file.path: self._rule(pending)
            for pending in not_yet_sent(self._on_demand.on_demand, set())
        }

    def _rule(self, on_demand: OnDemandFile) -> Segment:
        fields = records.file_fields(self._context, on_demand.file, on_demand.globs)
        segment = attachments.instruction_file(fields, Kind.RULES, self._context.tree.paths)
        if on_demand.globs:
            return segment
        return segment._replace(trigger=one_line(f"{self._context.name(on_demand.base)}/**"))

    def _body(self, skill: Skill) -> Segment:
        text = skill.body
        if skill.path.name == "SKILL.md":
            folder = self._context.tree.path_in_prompt(skill.path.parent)
            text = f"Base directory for this skill: {folder}\n\n{text}"
        body = attachments.skill_body(one_line(skill.name), text, self._context.tree.paths)
        path = self._context.name(skill.path)
        return body._replace(path=path, origin=skill.origin, trigger="when invoked")
