"""This module lists the instruction files of the first request, in the client's order."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.claude_code.planning import auto_memory
from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.agents.claude_code.planning.instruction_files import InstructionFile, Loader, Scope
from ctxscope.wire.json_values import as_object

SHARED_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
LOCAL_FILE = "CLAUDE.local.md"
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
RULES = ".claude/rules"


class Startup:
    def __init__(self, context: PlanContext, loader: Loader) -> None:
        self._context = context
        self._loader = loader
        self.is_off = context.settings.is_on("CLAUDE_CODE_DISABLE_CLAUDE_MDS")
        plugin = as_object(context.settings.table("pluginConfigs").get("agents-md@builtin"))
        choice = as_object(plugin.get("options")).get("instructionFiles")
        self.reads_both = choice == "claude-md-and-agents-md"
        self.files = [] if self.is_off else list(self._load(with_agents_md=False))
        own = {f / name for f in context.folders for name in (*SHARED_FILES, LOCAL_FILE)}
        self.shadow = next(
            (f.path for f in self.files if f.path in own and f.scope is not Scope.USER), None
        )
        """This file causes AGENTS.md to be left out, unless both are read."""
        self.reads_agents_md = not self.is_off and (self.reads_both or not self.shadow)
        if self.reads_agents_md:
            self.files = list(self._load(with_agents_md=True))

    @property
    def personal_rules(self) -> list[tuple[Path, Scope]]:
        """List the folders of rules that hold in every project."""
        return [(rules, scope) for _, rules, scope in self._personal()]

    def _personal(self) -> Iterator[tuple[Path, Path, Scope]]:
        if managed := self._context.managed_folder:
            yield managed / "CLAUDE.md", managed / RULES, Scope.MANAGED
        if user := self._context.user_folder:
            yield user / "CLAUDE.md", user / "rules", Scope.USER

    def _load(self, *, with_agents_md: bool) -> Iterator[InstructionFile]:
        seen: set[Path] = set()
        load, rules = self._loader.load, self._loader.rules
        for file, folder, scope in self._personal():
            yield from load(file, scope, seen)
            yield from (rule for rule in rules(folder, scope, seen) if not rule.globs)
        for folder in self._context.folders:
            for name in SHARED_FILES:
                yield from load(folder / name, Scope.PROJECT, seen)
            yield from (r for r in rules(folder / RULES, Scope.PROJECT, seen) if not r.globs)
            for name in AGENTS_FILES if with_agents_md else ():
                yield from load(folder / name, Scope.PROJECT, seen)
            yield from load(folder / LOCAL_FILE, Scope.LOCAL, seen)
        yield from auto_memory.index(self._context, self._loader)
