"""This module finds the AGENTS.md files that Codex loads, and applies the cap that they share."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.codex.labels.instructions import NAME, OVERRIDE, InstructionFile
from ctxscope.agents.codex.settings import Settings
from ctxscope.model.enums import Origin
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import as_count, as_texts
from ctxscope.workspace import markdown
from ctxscope.workspace.tree import Tree

_USUAL_CAP = 32_768
_HEADINGS_NAMED = 6


def load(tree: Tree, settings: Settings) -> tuple[list[InstructionFile], list[LoadIssue]]:
    """Load the user's own file, which has no cap, and then one file a folder from the root down."""
    files = list(_user_files(tree, settings))[:1]
    issues: list[LoadIssue] = []
    cap = as_count(settings.values.get("project_doc_max_bytes", _USUAL_CAP))
    names = [OVERRIDE, NAME, *as_texts(settings.values.get("project_doc_fallback_filenames"))]
    left = cap
    for folder in settings.folders:
        present = [folder / name for name in dict.fromkeys(names) if tree.is_file(folder / name)]
        if not present:
            continue
        path = tree.name(present[0])
        content = tree.read_bytes(present[0]) or b""
        issues += _shadowed(tree, present)
        saved = content.decode(errors="replace")
        sent = content[:left].decode(errors="replace")
        if settings.trust == "untrusted":
            message = "is not loaded, as the project is marked untrusted"
            issues.append(
                LoadIssue(cause=LoadIssueKind.SKIPPED, path=path, message=message, unsent=saved)
            )
            continue
        if len(content) > left and saved.strip():
            issues.append(_cut(path, saved, sent, len(content) - left, cap))
        if sent.strip():
            files.append(InstructionFile(path, Origin.REPO, sent, saved))
            left = max(left - len(content), 0)
    return files, issues


def _user_files(tree: Tree, settings: Settings) -> Iterator[InstructionFile]:
    for name in (OVERRIDE, NAME):
        if text := (tree.read(settings.home / name) or "").strip():
            yield InstructionFile(tree.name(settings.home / name), Origin.USER, text)


def _shadowed(tree: Tree, present: list[Path]) -> Iterator[LoadIssue]:
    for hidden in present[1:]:
        if tree.resolve(hidden) != tree.resolve(present[0]):
            yield LoadIssue(
                cause=LoadIssueKind.SHADOWED,
                path=tree.name(hidden),
                message=f"is not loaded, as {present[0].name} is beside it",
                unsent=tree.read(hidden) or "",
            )


def _cut(path: str, saved: str, sent: str, excess: int, cap: int) -> LoadIssue:
    """Name the line and the headings from which the file's rules fall off the end."""
    line = sent.count("\n") + 1
    lost = [s.title for s in markdown.sections(saved) if s.level and s.last_line >= line]
    named = ", ".join(one_line(title, 40) for title in lost[:_HEADINGS_NAMED])
    more = f" and {len(lost) - _HEADINGS_NAMED} more" if len(lost) > _HEADINGS_NAMED else ""
    what = f"loses its last {excess:,} bytes" if sent else "is left out whole"
    return LoadIssue(
        cause=LoadIssueKind.CUT,
        path=path,
        line=line,
        message=f"{what}, as the project's files share {cap:,} bytes"
        + (f"; that cuts {named}{more}" if lost else ""),
        unsent="".join(markdown.lines(saved)[line - 1 :]),
    )
