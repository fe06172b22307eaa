"""This module applies the `claudeMdExcludes` setting, whose patterns match absolute paths."""

from contextlib import suppress
from pathlib import Path

from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import as_texts
from ctxscope.workspace.globs import alternatives, is_too_complex

_SETTING = "claudeMdExcludes"
_ANY_CHECKOUT = "/checkout"


class Excludes:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._patterns: list[tuple[Path, str]] = []
        for file, settings in context.settings.files.items():
            for pattern in filter(None, as_texts(settings.get(_SETTING))):
                if pattern[0] in "/*{!@(" or pattern[1:2] == ":":
                    self._patterns.append((file, pattern))
                else:
                    why = "never matches: paths are absolute, so begin it with **/"
                    context.issue(LoadIssueKind.DEAD_GLOB, file, f"{_named(pattern)} {why}")

    def match(self, path: Path) -> bool:
        is_portable = self._context.tree.project_only
        name = f"{_ANY_CHECKOUT}/{self._context.name(path)}" if is_portable else path.as_posix()
        return any(self._matches(name, file, pattern) for file, pattern in self._patterns)

    def _matches(self, name: str, file: Path, pattern: str) -> bool:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.EXTGLOB | glob.DOTGLOB | glob.FORCEUNIX
        repeats_a_group = "+(" in pattern or "*(" in pattern
        patterns = None if repeats_a_group or is_too_complex(pattern) else alternatives(pattern)
        if patterns is not None:
            with suppress(RecursionError):
                return glob.globmatch(name, patterns, flags=flags)
        raise CtxscopeError(
            f"{self._context.name(file)}: {_named(pattern)} is too complex to match; simplify it"
        )


def _named(pattern: str) -> str:
    return f"the {_SETTING} pattern {one_line(pattern, 60)}"
