"""The subagent listing has a line for each subagent, sorted by name."""

from collections.abc import Sequence
from pathlib import Path

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.planning.context import (
    PlanContext,
    locale_sort_key,
)
from ctxscope.agents.claude_code.planning.path_patterns import split_outside
from ctxscope.agents.claude_code.planning.plugins import Plugin
from ctxscope.agents.claude_code.planning.skill_listing import ListingEntry
from ctxscope.agents.planning import one_or_many
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import Json, as_text
from ctxscope.workspace import front_matter


def entries(context: PlanContext, plugins: Sequence[Plugin]) -> list[ListingEntry]:
    """The nearest definition of a name wins, then the user's, then the built-in one."""
    by_name = {name: ListingEntry(name, None) for name in facts.BUILT_IN_SUBAGENTS}
    for folder in [*filter(None, [context.user_folder]), *reversed(context.extension_folders)]:
        for path in context.tree.walk(folder / "agents"):
            if path.suffix == ".md" and (entry := _read(context, path, folder)):
                by_name[entry.name] = entry
    for plugin in plugins:
        for path in (p for place in plugin.places("agents") for p in context.tree.walk(place)):
            prefix = f"{plugin.name}:"
            if path.suffix == ".md" and (entry := _read(context, path, plugin.folder, prefix)):
                by_name[entry.name] = entry
    return sorted(by_name.values(), key=lambda entry: locale_sort_key(entry.name))


def _read(context: PlanContext, path: Path, folder: Path, prefix: str = "") -> ListingEntry | None:
    fields, body, unreadable = front_matter.parse(context.read(path) or "")
    name, description = (well_formed(as_text(fields.get(key))) for key in ("name", "description"))
    if name and description:
        description = description.replace("\\n", "\n")
        line = f"- {prefix}{name}: {description} (Tools: {well_formed(_tools(fields))})"
        return ListingEntry(prefix + name, line, path, context.origin(folder))
    if unreadable or name or description:
        why = "is not valid YAML" if unreadable else "needs both a name and a description"
        context.issue(LoadIssueKind.SKIPPED, path, f"is not offered: its front matter {why}", body)
    return None


def _tools(fields: Json) -> str:
    allowed = _names(fields.get("tools"))
    denied = _names(fields.get("disallowedTools"))
    if allowed:
        return ", ".join(name for name in allowed if name not in denied) or "None"
    return f"All tools except {', '.join(denied)}" if denied else "All tools"


def _names(value: object) -> list[str]:
    texts = one_or_many(value)
    names = [name.strip() for text in texts for name in split_outside(text, "(", ")", ", ")]
    return [] if "*" in names else list(filter(None, names))
