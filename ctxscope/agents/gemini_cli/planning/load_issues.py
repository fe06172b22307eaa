"""This module reports files that look meant for the model but are not loaded or measured."""

from ctxscope.agents.gemini_cli.planning.context import PlanContext
from ctxscope.agents.gemini_cli.planning.instruction_files import Loader
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.wire.json_values import as_object


def report_issues(context: PlanContext, files: Loader) -> None:
    tree = context.tree
    loaded = {*map(tree.resolve, files.at_start), *files.imported}
    for shared in dict.fromkeys(folder / "AGENTS.md" for folder in (tree.root, context.directory)):
        if tree.is_file(shared) and tree.resolve(shared) not in loaded:
            why = "is not loaded: list it in context.fileName, or import it from GEMINI.md"
            context.issue(LoadIssueKind.SKIPPED, shared, why, tree.read(shared) or "")
    for file in context.settings.unreadable:
        context.issue(
            LoadIssueKind.SKIPPED, file, "is not valid JSON, so this view leaves its settings out"
        )
    for file, settings in context.settings.files.items():
        if names := one_line(", ".join(as_object(settings.get("hooks")))):
            message = f"its hooks ({names}) are not run or counted"
            context.issue(LoadIssueKind.UNMEASURED, file, message)
    if context.home and tree.children(extensions := context.home / ".gemini/extensions"):
        context.issue(LoadIssueKind.UNMEASURED, extensions, "what extensions add is not counted")
