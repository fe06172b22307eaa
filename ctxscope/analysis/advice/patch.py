"""This module writes the mechanical fixes among some findings as a patch for `git apply`."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import unified_diff

from ctxscope.analysis.advice.finding import Finding, Replacement
from ctxscope.model.setup import ProjectFiles
from ctxscope.workspace.paths import is_inside

_GIT_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NO_FINAL_NEWLINE = "\n\\ No newline at end of file\n"


def patch(findings: Iterable[Finding], files: ProjectFiles) -> bytes:
    """Every other byte stays as it is, including the line endings."""
    edits: dict[str, list[tuple[int, Replacement]]] = {}
    for finding in findings:
        if finding.replacement and finding.path and finding.line:
            path = files.real_path(finding.path)
            edits.setdefault(path, []).append((finding.line, finding.replacement))
    diffs = (
        _diff(path, files.saved_bytes(path), edits[path])
        for path in sorted(edits)
        if is_inside(path)
    )
    return "".join(line for diff in diffs for line in diff).encode("utf-8", "surrogateescape")


def _diff(path: str, content: bytes, edits: Iterable[tuple[int, Replacement]]) -> Iterator[str]:
    before = _GIT_LINE.findall(content.decode("utf-8", "surrogateescape"))
    after = list(before)
    for line, (old, new) in edits:
        if line <= len(after):
            whole = rf"(?<![\w./-]){re.escape(old)}" + r"(?![\w/-])" * old[-1].isalnum()
            after[line - 1] = re.sub(whole, new.replace("\\", r"\\"), after[line - 1])
    for text in unified_diff(before, after, _quoted(f"a/{path}"), _quoted(f"b/{path}")):
        yield text if text.endswith("\n") else text + _NO_FINAL_NEWLINE


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if re.search(r'[\s"\\]', name) else name
