"""This module finds the instruction files that the client loads, at the start and on demand."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.copilot.labels import segments
from ctxscope.agents.copilot.planning import path_patterns
from ctxscope.agents.copilot.planning.context import PlanContext
from ctxscope.agents.copilot.planning.imports import Importer
from ctxscope.agents.planning import one_or_many
from ctxscope.model.segment import Segment
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import Json, as_text
from ctxscope.workspace import front_matter

OWN_FILE = ".github/copilot-instructions.md"
RULES_FOLDER = ".github/instructions"
RULE_ENDING = ".instructions.md"

_AT_THE_ENDS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_ELSEWHERE = (OWN_FILE, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")
_OWNER = re.compile(
    r"(.*?)/(?:\.github/(?:copilot-instructions\.md$|instructions/)|\.claude/(?:CLAUDE\.md$|rules/)"
    r"|(?:AGENTS|CLAUDE|GEMINI)\.md$)"
)
_FIELD = re.compile(r"^(\w+):(.*)", re.MULTILINE)
_EXCLUDED_AS = {"coding-agent", "cloud-agent"}


class InstructionFile(NamedTuple):
    path: Path
    name: str
    text: str
    folder: Path
    """The file is for this folder."""
    is_rule: bool = False
    """Its front matter can scope it, and it has no imports."""
    fields: Json = {}  # noqa: RUF012

    @property
    def patterns(self) -> list[str]:
        return path_patterns.listed(self.fields.get("applyTo") or self.fields.get("paths"))

    @property
    def is_scoped(self) -> bool:
        return bool(self.patterns) and not path_patterns.cover_everything(self.patterns)

    @property
    def is_excluded(self) -> bool:
        return not _EXCLUDED_AS.isdisjoint(one_or_many(self.fields.get("excludeAgent")))

    @property
    def description(self) -> str:
        return well_formed(as_text(self.fields.get("description")))


class InstructionFiles:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._ends = list(dict.fromkeys((context.folders[0], context.directory)))

    @cached_property
    def tagged(self) -> list[InstructionFile]:
        """These lead the instructions. One that would repeat an earlier one is left out."""
        home = self._context.home
        files = (
            *(self._plain(home, ["copilot-instructions.md"]) if home else ()),
            *(file for folder in self._ends for file in self._plain(folder, [OWN_FILE])),
            *(file for folder in self._ends for file in self._plain(folder, _AT_THE_ENDS)),
            *(
                file
                for folder in reversed(self._context.folders[1:-1])
                for file in self._plain(folder, _ELSEWHERE)
            ),
        )
        firsts: dict[str, InstructionFile] = {}
        for file in files:
            firsts.setdefault("".join(piece.text for piece in self.pieces(file)), file)
        return list(firsts.values())

    @cached_property
    def rules(self) -> list[InstructionFile]:
        """These are known from the start: the user's, the root's and the start directory's."""
        home = self._context.home
        users = self._rules(home, home / "instructions", RULE_ENDING) if home else ()
        return [*users, *(rule for folder in self._ends for rule in self._rules_of(folder))]

    @property
    def bare(self) -> list[InstructionFile]:
        return [rule for rule in self.rules if not rule.is_scoped and not rule.is_excluded]

    @property
    def scoped(self) -> list[InstructionFile]:
        return [rule for rule in self.rules if rule.is_scoped and not rule.is_excluded]

    @cached_property
    def nested(self) -> list[InstructionFile]:
        """These belong to folders that are not on the way to the start, innermost first."""
        tree = self._context.tree
        named = (_OWNER.match(f"/{file}") for file in tree.files if file.endswith(".md"))
        folders = {tree.root / found[1][1:] for found in named if found}
        files = []
        for folder in sorted(folders - {*self._context.folders}, key=lambda f: (-len(f.parts), f)):
            own = (*self._plain(folder, _ELSEWHERE), *self._rules_of(folder))
            firsts: dict[Path | None, InstructionFile] = {}
            for file in own:
                firsts.setdefault(tree.resolve(file.path), file)
            files += [file for file in firsts.values() if file.text and not file.is_excluded]
        return files

    def pieces(self, file: InstructionFile) -> list[Segment]:
        """Return a file's text, with the files that it imports."""
        if file.is_rule or file.path.name == "GEMINI.md":
            return [segments.instruction_file(file.name, file.text)]
        return Importer(self._context, file.path).pieces(file.text)

    def _plain(self, folder: Path, names: Iterable[str]) -> Iterator[InstructionFile]:
        for path in (folder / name for name in names):
            if (text := self._context.text(path)) is not None:
                yield InstructionFile(path, self._context.name(path), text, folder)

    def _rules_of(self, folder: Path) -> Iterator[InstructionFile]:
        yield from self._rules(folder, folder / RULES_FOLDER, RULE_ENDING)
        yield from self._rules(folder, folder / ".claude/rules", ".md")

    def _rules(self, owner: Path, folder: Path, ending: str) -> Iterator[InstructionFile]:
        for path in self._context.files_below(folder, ending):
            text = self._context.text(path) or ""
            matter = front_matter.parse(text)
            # The client reads what is not YAML a line at a time.
            lines = {key: value.strip() for key, value in _FIELD.findall(matter.unreadable)}
            name = self._context.name(path)
            yield InstructionFile(path, name, text, owner, True, matter.fields or lines)
