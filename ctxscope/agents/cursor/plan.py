"""This module predicts the project's own text in a new chat. Cursor's text is not public."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ctxscope.agents.cursor.rules import Applied, Rule, Rules
from ctxscope.agents.mcp_config import read_servers
from ctxscope.agents.planning import FirstInput, Plan, unmatched_rule_issue
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Message, Segment
from ctxscope.model.servers import ServerConfig
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, as_object, parse
from ctxscope.workspace.globs import Paths
from ctxscope.workspace.tree import Tree

_NOT_OBSERVED = LoadIssue(
    cause=LoadIssueKind.UNMEASURED,
    path=".cursor",
    message="this view follows Cursor's documentation and was not observed; it leaves out "
    "Cursor's own prompt and tools, skills, and user and team rules",
)


class CursorPlan(Plan):
    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._tree = tree
        self._model = model
        self._rules = Rules(tree, directory)

    @property
    def issues(self) -> Sequence[LoadIssue]:
        return [_NOT_OBSERVED, *self._rules.issues]

    def messages(self, first_input: FirstInput) -> Sequence[Message]:
        first = [rule.body for rule in self._rules.applied(Applied.ALWAYS)]
        first += map(_description, self._rules.applied(Applied.ON_REQUEST))
        if first_input.prompt:
            first.append(_prompt(first_input.prompt))
        groups = (first, *self._reads(first_input.reads))
        return [Message(role="user", segments=tuple(group)) for group in groups if group]

    def request(self, first_input: FirstInput) -> Json:
        """Cursor's own format is not public, so this is the plainest chat body."""
        texts = (
            "\n\n".join(s.text for s in message.segments) for message in self.messages(first_input)
        )
        return {"model": self._model, "messages": [{"role": "user", "content": t} for t in texts]}

    def on_demand(self) -> Sequence[Segment]:
        later = self._rules.applied(Applied.BY_PATH, Applied.ON_REQUEST, Applied.MANUALLY)
        return [rule.body for rule in later]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        scoped = self._rules.applied(Applied.BY_PATH)
        paths = Paths(files)
        due: dict[int, list[int]] = defaultdict(list)
        for number, rule in enumerate(scoped):
            for position in paths.matching(rule.patterns):
                due[position].append(number)
        firsts: dict[tuple[int, ...], str] = {}
        for position in sorted(due):
            firsts.setdefault(tuple(due[position]), files[position])
        return [(file, [scoped[n].body for n in numbers]) for numbers, file in firsts.items()]

    def unmatched(self) -> Iterable[LoadIssue]:
        paths = Paths(self._tree.files)
        for rule in self._rules.applied(Applied.BY_PATH):
            if rule.body.path and not paths.matching(rule.patterns):
                yield unmatched_rule_issue(rule.body.path, rule.body.trigger or "")

    def servers(self) -> Sequence[ServerConfig]:
        tree = self._tree
        homes = [] if tree.project_only else [Path(os.path.expanduser("~")).absolute()]
        found: dict[str, ServerConfig] = {}
        for file in (folder / ".cursor" / "mcp.json" for folder in (*homes, tree.root)):
            with suppress(ValueError):
                table = as_object(parse(tree.read_bytes(file) or b"{}")).get("mcpServers")
                found |= {server.name: server for server in read_servers(table, tree.name(file))}
        return list(found.values())

    def _reads(self, files: Sequence[Path]) -> Iterator[list[Segment]]:
        sent: set[Segment] = set()
        for file in files:
            name = well_formed(self._tree.name(file))
            read = Segment(
                id=f"read:{name}",
                kind=Kind.FILES,
                label=one_line(name),
                origin=Origin.TOOL,
                text=self._tree.read(file) or "",
                path=name,
            )
            due = [
                rule for _, rules in self.triggered([name]) for rule in rules if rule not in sent
            ]
            sent.update(due)
            yield [read, *due]


def _description(rule: Rule) -> Segment:
    """Like a skill's line in a listing, it offers a body that the agent may fetch."""
    return rule.body._replace(
        id=f"description:{rule.body.path}",
        kind=Kind.SKILLS,
        label=f"Description: {rule.body.label}",
        text=rule.description,
        trigger=None,
    )


def _prompt(text: str) -> Segment:
    label = f"Prompt: {one_line(text, 80)}"
    return Segment(
        id="prompt", kind=Kind.PROMPT, label=label, origin=Origin.USER, text=text, typed=True
    )
